# A try's inputs and outputs, checked on the host that uses them.

hw_check_inputs() {
  local check path inputs=() stamps
  for check in $hw_checks; do
    printf -v path %b "${check:1}"
    case $check in
      i*) inputs+=("$path") ;;
      d*) [[ -d $path ]] || hw_insist folder "$path" mkdir -p -- "$path" || return ;;
      *) hw_outputs+=("$path") hw_kinds+=("${check:0:1}") ;;
    esac
  done
  if ((${#inputs[@]})); then
    until stamps=$(TZ=UTC0 LC_ALL=C stat -L --printf '\t%s %y' -- "${inputs[@]}"); do
      for path in "${inputs[@]}"; do
        hw_revalidate "$path"
        hw_insist input "$path" stat -L -- "$path" || return
      done
    done
    hw_notes+=${hw_rs}inputs$stamps$'\n'
  fi
  hw_note_leftovers
}

# A file that is already there counts as written only if its inode changes, as it does under `cp -p` and `mv` too.
hw_note_leftovers() {
  local index pause=''
  for index in "${!hw_outputs[@]}"; do
    [[ ! $hw_manifest ]] || hw_revalidate "${hw_outputs[index]}"
    [[ -f ${hw_outputs[index]} ]] || continue
    hw_leftovers[index]=$(hw_describe "${hw_outputs[index]}")
    # The filesystem's clock must tick before the command writes: once a jiffy, or on some once a second.
    [[ ${hw_leftovers[index]} == *'.000000000 +0000' ]] && pause=1
    pause=${pause:-0.01}
  done
  [[ ! $pause ]] || sleep "$pause"
}

hw_describe() {
  [[ ! -L $1 ]] || TZ=UTC0 stat -c '%i %z' -- "$1"
  TZ=UTC0 stat -L -c '%i %s %y %z' -- "$1"
}

hw_check_outputs() {
  local index path
  for index in "${!hw_outputs[@]}"; do
    path=${hw_outputs[index]}
    if [[ ! -e $path ]]; then
      hw_revalidate "$path"
      hw_insist output "$path" stat -L -- "$path" || return
    fi
    if [[ ${hw_leftovers[index]-} && ${hw_leftovers[index]} == "$(hw_describe "$path")" ]]; then
      hw_note_fault leftover "$path" ''
      return
    fi
    [[ ${hw_kinds[index]} == s ]] || continue
    hw_insist output "$path" cksum -- "$path" || return
    read -r hw_sum hw_size _ <<<"$hw_said"
    hw_notes+=${hw_rs}sum$hw_tab$index$hw_tab$hw_sum\ $hw_size$'\n'
  done
}

# NFS remembers that a name was missing until its folder is opened again.
hw_revalidate() {
  local path=$1
  while [[ $path == /*/* ]]; do
    path=${path%/*}
    : <"$path/." && return
  done
}

# Runs a command on a path until the filesystem gives an answer. If that is no, notes the fault.
hw_insist() {
  until hw_said=$(LC_ALL=C "${@:3}" 2>&1); do
    case ${hw_said##*: } in
      Input/output* | Stale* | No\ space* | Disk\ quota* | *timed\ out | *shutdown | *not\ connected | Interrupted*)
        [[ ! $hw_interrupted ]] && sleep 1 && continue ;;
    esac
    hw_note_fault "$1" "$2" "${hw_said##*: }"
    return 1
  done
}

hw_note_fault() {
  local path=${2//[[:cntrl:]\\]/?}
  hw_notes+=${hw_rs}fault$hw_tab$1$hw_tab$path$hw_tab$3$'\n'
}
