#!/bin/bash
# Runs tries one after another: claims each, starts its command and records how it ended. Needs bash 4.2 and Linux.
#
#   wrapper.sh local FOLDER                     takes records from standard input, and prints a line after each
#   wrapper.sh sge|slurm FOLDER MANIFEST PACK   takes this job's share of a manifest
#
# record.ts describes what it reads, and status-lines.ts what it writes. Commands are forked from this shell, so every
# name here starts with hw_ and none is exported. Bash copies a function each time it is called, and after a fork each
# page that it touches is a fault, so what every try does is written out in hw_serve and hw_become_command.

# shellcheck disable=SC2317
set +aeu -Cf
export -n SHELLOPTS BASHOPTS TIMEFORMAT
hw_executor=$1 hw_folder=$2 hw_manifest=${3-} hw_pack=${4-}
hw_rs=$'\036' hw_tab=$'\t'
TIMEFORMAT=${hw_rs}usage$hw_tab%3R$hw_tab%3U$hw_tab%3S

hw_main() {
  local boot host started
  read -r hw_grace_seconds <"$hw_folder/grace" || return
  read -r boot </proc/sys/kernel/random/boot_id
  read -r host </proc/sys/kernel/hostname
  read -r _ _ _ _ hw_group hw_session _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ started _ </proc/$$/stat
  hw_identity=$hw_executor$hw_tab$host$hw_tab$boot$hw_tab$$$hw_tab$started
  hw_bin=$hw_folder/bin
  [[ -x $hw_bin/hw && $hw_bin != *:* ]] || hw_copy_shims
  export PATH=$hw_bin:$PATH

  trap 'hw_interrupt TERM' TERM
  trap 'hw_interrupt USR2' USR2
  trap 'hw_interrupt XCPU' XCPU
  # Grid Engine announces a suspension with USR1. These are trapped, because a command would inherit being ignored.
  trap hw_woken=1 USR1 PIPE HUP

  case $hw_executor in
    sge) hw_take_share "$JOB_ID" . "${SGE_TASK_ID#undefined}" ;;
    slurm) hw_take_share "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}" _ "${SLURM_ARRAY_TASK_ID-}" ;;
  esac
  exec 2>/dev/null
  # Job control gives each command a process group, and leaves its signals at their defaults.
  set -m
}

hw_serve() {
  until [[ $hw_interrupted ]]; do
    hw_fork_shell
    { read -r -d "$hw_tab" hw_name hw_length hw_seconds hw_checks && read -r -N "$hw_length" hw_command; } || break
    kill -0 "$hw_shell" || hw_fork_shell

    # Creating the status file is what entitles a wrapper to the try.
    hw_notes='' hw_code=''
    hw_line=${hw_rs}claim$hw_tab${EPOCHREALTIME:-$(date +%s.%N)}$hw_tab$hw_shell$hw_tab${hw_job:-$hw_shell}$hw_tab$hw_identity
    if { hw_status=$hw_folder/tries/$hw_name; echo "$hw_line"; } >"$hw_folder/tries/$hw_name" || hw_claim_again; then
      if [[ ! $hw_checks$hw_manifest && $hw_seconds == 0 ]] || hw_prepare; then
        # Bash's own word of a killed job lands in the status file too, where a line without the mark is nothing.
        until {
          time {
            printf '%s %s\n%s' "$hw_name" "$hw_length" "$hw_command" >&"${hw_pipe[1]}"
            wait "$hw_shell"
            hw_code=$?
            ((hw_code <= 128)) || hw_wait_on
            # Or bash goes on to file the job in a table so large that it slows every later fork.
            disown -a
          }
        } 2>>"$hw_status"; do hw_wait_for_spool || break; done
      fi
      if [[ $hw_code$hw_checks$hw_guard != 0 ]] || kill -0 -- "-$hw_shell"; then hw_conclude; fi
      hw_shell=''
      hw_line=$hw_notes${hw_rs}exit$hw_tab${EPOCHREALTIME:-$(date +%s.%N)}$hw_tab$hw_code
      echo "$hw_line" >>"$hw_status" || hw_append "$hw_line"
      hw_status=''
    else
      hw_discard_shell
    fi
    [[ $hw_manifest$hw_interrupted ]] || echo "$hw_rs"
  done
}

hw_take_share() {
  local index=${3:-1}
  hw_job=$1${3:+$2$3}
  exec < <(sed -n "$(((index - 1) * hw_pack + 1)),$((index * hw_pack))p" "$hw_manifest")
}

# PATH cannot name a folder with a colon in it, and some mounts forbid running files. Containers see these folders too.
hw_copy_shims() {
  local place copy
  for place in /tmp /var/tmp /dev/shm; do
    copy=$(mktemp -d "$place/headwater-bin.XXXXXXXX") || continue
    if cp -R "$hw_bin/." "$copy" && [[ -x $copy/hw ]]; then
      hw_bin=$copy
      trap 'rm -r "$hw_bin"' EXIT
      return
    fi
    rm -r "$copy"
  done
}

# The next command's process is forked before its record comes, in a process group of its own.
hw_fork_shell() {
  coproc hw_pipe { hw_become_command; }
  hw_shell=$!
}

# `wait` also returns when the wrapper gets a signal, and when the command is merely stopped.
hw_wait_on() {
  local last=''
  while [[ $hw_woken ]] || ((hw_code >= 147 && hw_code <= 150)); do
    [[ $hw_woken ]] || sleep 0.2
    hw_woken=''
    kill -0 "$hw_shell" || last=1
    wait "$hw_shell"
    hw_code=$?
    [[ $last ]] && return
  done
}

hw_discard_shell() {
  kill -KILL "$hw_shell"
  wait "$hw_shell"
}

# The first claim in a block needs its folder. The run's folder is never made here: if it is gone, so is the run.
hw_claim_again() {
  local claim=$hw_folder/tries/$hw_name
  if [[ ! $hw_status ]]; then
    [[ -e $claim ]] && return 1
    mkdir "${claim%/*}"
    { hw_status=$claim; echo "$hw_line"; } >"$claim" && return
  fi
  [[ $hw_status ]] && hw_append "$hw_line" && return
  hw_status=''
  [[ -e $claim || -f ${claim%/*} ]] || echo "headwater: cannot create $claim"
  return 1
}

# Returns false if the command is not to start.
hw_prepare() {
  hw_outputs=() hw_kinds=() hw_leftovers=()
  [[ ! $hw_checks ]] || hw_check_inputs || return
  [[ $hw_seconds == 0 && ! $hw_manifest ]] || exec {hw_guard}> >(set -m; hw_guard_command <&0 >/dev/null &)
}

hw_conclude() {
  if [[ ! $hw_code ]]; then
    hw_discard_shell
  elif ((hw_code)) || kill -0 -- "-$hw_shell"; then
    hw_clear_group
  fi
  if [[ $hw_guard ]]; then
    echo over >&"$hw_guard"
    exec {hw_guard}>&-
    hw_guard=''
  fi
  [[ ! $hw_code || ! $hw_checks ]] || hw_check_outputs
}

hw_append() {
  until echo "$1" >>"$hw_status"; do hw_wait_for_spool || return; done
}

# A full or absent filesystem only delays a try. The removal of the run's folder makes it pointless.
hw_wait_for_spool() {
  ! hw_is_absent "${hw_status%/*}" && sleep 1
}

hw_interrupt() {
  hw_woken=1 hw_interrupted=1
  [[ $hw_status ]] || exit 0
  hw_append "${hw_rs}interrupted$hw_tab$1"
  [[ ! $hw_shell ]] || kill -TERM -- "-$hw_shell"
}

# ---- The command's process ----

hw_become_command() {
  { read -r hw_name hw_length && read -r -N "$hw_length" hw_command; } || exit 0
  IFS=$hw_tab$'\n'
  # shellcheck disable=SC2086
  set -- $hw_command
  IFS=$' \t\n' BASH_SUBSHELL=0
  set +Cf
  [[ $hw_command != *\\* ]] || { hw_decode_words "$@"; set -- "${hw_words[@]}"; }
  # Like `bash -c`, spend no second process on a script that is one plain call of a program.
  [[ $3 != - ]] && hash -- "$3" && [[ ${BASH_CMDS[$3]} ]] || set -- "$1" "$2" - "${@:4}"
  HEADWATER_STATUS=$hw_folder/tries/$hw_name
  until exec </dev/null >>"$HEADWATER_STATUS.out" 2>>"$HEADWATER_STATUS.err"; do
    # A folder in its place is how the agent takes back a claim that stayed empty.
    { [[ -d $HEADWATER_STATUS.out ]] || hw_is_absent "$HEADWATER_STATUS"; } && exit 1
    sleep 1
  done
  cd -- "$1" || exit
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

# The site's set-up script is the first line's file, and the lines after it name modules.
hw_set_up() {
  export HEADWATER_STATUS
  hw_cwd=$1
  mapfile -t hw_modules <<<"$2"
  set --
  trap 'echo "${hw_rs}unready$hw_tab$hw_step" >>"$HEADWATER_STATUS"' EXIT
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
  cd -- "$hw_cwd" || exit
  trap - EXIT
  [[ $PATH == "$hw_bin":* ]] || export PATH=$hw_bin:$PATH
}

# ---- Inputs and outputs ----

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
    hw_append "${hw_rs}inputs$stamps"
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

hw_is_absent() {
  [[ $(LC_ALL=C stat -- "$1" 2>&1) == *'No such file or directory' ]]
}

# ---- The command's process group ----

# What a successful command leaves in the background may still be writing its outputs, as `>(gzip)` does. So it is
# left alone for as long as it works, and stopped once it has been idle for two seconds.
hw_clear_group() {
  local idle=0 before=0 waited
  hw_survey_group
  while ((hw_members && hw_code == 0 && idle < 20)) && [[ ! $hw_interrupted ]]; do
    sleep 0.1
    hw_survey_group
    if ((hw_busy || (hw_ticks - before) ** 2 > 25)); then idle=0 before=$hw_ticks; else idle=$((idle + 1)); fi
  done
  ((hw_members)) || return
  echo 'headwater: stopping the processes that the command left behind' >>"$hw_status.err"
  kill -TERM -- "-$hw_shell" "${hw_strays[@]}"
  for ((waited = 0; hw_members; waited++)); do
    ((waited < hw_grace_seconds * 10)) || kill -KILL -- "-$hw_shell" "${hw_strays[@]}"
    sleep 0.1
    hw_survey_group
  done
}

# Zombies are not counted, since nothing may ever reap them. Strays are: `timeout` and `mpirun` start groups of their own.
hw_survey_group() {
  local file line files
  hw_members=0 hw_ticks=0 hw_busy=0 hw_pages=0 hw_strays=()
  set +f
  files=(/proc/[0-9]*/stat)
  set -f
  for file in "${files[@]}"; do
    read -r line <"$file" || continue
    [[ $line == *" $hw_session "* ]] || continue
    # shellcheck disable=SC2086
    set -- ${line##*) }
    [[ $4 == "$hw_session" && $3 != "$hw_group" && $1 != Z ]] || continue
    if [[ $3 != "$hw_shell" ]]; then
      grep -qsxzF "HEADWATER_STATUS=$hw_status" "${file%stat}environ" || continue
      hw_strays+=("${line%% *}")
    fi
    [[ $1 == D ]] && hw_busy=1
    ((hw_members++, hw_ticks += ${12} + ${13} + ${14} + ${15}, hw_pages += ${22}))
  done
}

# Runs beside the command, in a process group of its own, until the wrapper says that the try is over. It keeps the
# time limit, and does to the command's group what a scheduler does to the wrapper's: stop, continue or kill.
hw_guard_command() {
  local word state suspended='' seconds=0 peak=0
  trap '' TERM USR1 USR2 XCPU HUP
  while read -r -t 1 word; (($? > 128)) && [[ ! $word ]]; do
    read -r _ _ state _ <"/proc/$$/stat"
    if [[ $state == T ]]; then
      suspended=1
      kill -STOP -- "-$hw_shell"
      continue
    fi
    [[ ! $suspended ]] || kill -CONT -- "-$hw_shell"
    suspended='' seconds=$((seconds + 1))
    if ((hw_seconds && seconds == hw_seconds)); then
      echo "${hw_rs}overtime" >>"$hw_status"
      kill -TERM -- "-$hw_shell"
    elif ((hw_seconds && seconds >= hw_seconds + hw_grace_seconds)); then
      kill -KILL -- "-$hw_shell"
    elif ((seconds % 30 == 2)); then
      hw_survey_group
      # Each line is a new peak by a tenth or more, so there are few.
      ((hw_pages * 10 > peak * 11)) || continue
      peak=$hw_pages
      echo "${hw_rs}memory$hw_tab$((peak * $(getconf PAGESIZE)))" >>"$hw_status"
    fi
  done
  [[ $word ]] || kill -KILL -- "-$hw_shell"
}

# The command's exit code is never passed on: 99 and 100 mean something to Grid Engine.
hw_main && hw_serve; exit 0
