# What the forked process does to become the command. It gets ready while the wrapper makes the claim, and touches
# nothing until the wrapper's next line says that the try is theirs.

hw_become_command() {
  trap - USR1 PIPE HUP
  # The guard learns of the wrapper's death when this pipe closes.
  [[ ! $hw_guard ]] || exec {hw_guard}>&-
  { read -r hw_name hw_length && read -r -N "$hw_length" hw_command; } || exit 1
  IFS=$hw_tab$'\n'
  # shellcheck disable=SC2086
  set -- $hw_command
  IFS=$' \t\n' BASH_SUBSHELL=0
  set +Cf
  [[ $hw_command != *\\* ]] || { hw_decode_words "$@"; set -- "${hw_words[@]}"; }
  # PATH may be relative. The folder may not have been made yet, and is then entered later.
  cd -- "$1"
  # Like `bash -c`, spend no second process on a script that is one plain call of a program.
  [[ $3 == - ]] || { hash -- "$3" && [[ ${BASH_CMDS[$3]} && "$hw_hidden " != *" $3 "* ]]; } || set -- "$1" "$2" - "${@:4}"
  HEADWATER_STATUS=$hw_folder/tries/$hw_name
  read -r hw_length || exit 1
  until exec </dev/null >>"$HEADWATER_STATUS.out" 2>>"$HEADWATER_STATUS.err"; do
    # A folder in its place is how the agent takes back a claim that stayed empty.
    { [[ -d $HEADWATER_STATUS.out ]] || hw_is_absent "$HEADWATER_STATUS"; } && exit 1
    sleep 1
  done
  [[ . -ef $1 ]] || cd -- "$1" || exit
  [[ ! $hw_set_aside ]] || eval "$hw_set_aside"
  [[ $2 == - ]] || hw_set_up "$1" "$2"
  # From here on any variable may hold a user's value, so only the arguments are used. An array cannot be exported.
  [[ $hw_command != *hw_* ]] || unset "${!hw_@}"
  export HEADWATER_STATUS "${@:6+$5}"
  [[ $3 == - ]] || eval "exec $4"
  # Bash runs a file that has no #! by resetting itself, which is much quicker than starting anew.
  [[ $5 == 1 && ! -x $6 ]] && exec "$BASH" "$6"
  exec "${@:6:$5}"
}

hw_decode_words() {
  hw_words=()
  for hw_word; do
    printf -v hw_word %b "$hw_word"
    hw_words+=("$hw_word")
  done
}

# The site's set-up script is the first line's file, and the lines after it name modules. It runs among the site's functions.
hw_set_up() {
  export HEADWATER_STATUS
  hw_cwd=$1
  builtin mapfile -t hw_modules <<<"$2"
  set --
  trap 'builtin echo "${hw_rs}unready$hw_tab$hw_step" >>"$HEADWATER_STATUS"' EXIT
  hw_step=setup
  set -e
  # shellcheck disable=SC1090
  [[ ${hw_modules[0]} == - ]] || source "${hw_modules[0]}"
  set +eu
  hw_step=modules
  if ((${#hw_modules[@]} > 1)); then
    # A batch job's shell is no login shell, so it may not have read the file that defines `module`.
    for hw_file in /etc/profile.d/{modules,lmod,z00_lmod}.sh; do
      # shellcheck disable=SC1090
      type module &>/dev/null || [[ ! -r $hw_file ]] || source "$hw_file"
    done
    module load "${hw_modules[@]:1}" || exit
  fi
  hw_step=folder
  builtin cd -- "$hw_cwd" || exit
  trap - EXIT
  [[ $PATH == "$hw_bin":* ]] || export PATH=$hw_bin:$PATH
}
