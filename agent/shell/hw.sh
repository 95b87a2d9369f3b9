#!/bin/bash -p
# What a running try says to its run. It only appends to the try's status file, so it needs no agent to be up.

# A task may have given PATH any value. -p keeps out its functions, its options and BASH_ENV.
PATH=/usr/bin:/bin:$PATH

# A longer line might reach the file in two writes, with another's between them.
max_text=900

usage() {
  cat <<'END'
Usage: hw event NAME [set|clear]   set or clear an event
       hw meter NAME INTEGER       set a meter
       hw label NAME TEXT...       set a label
       hw msg TEXT...              put a message in the log
       hw init                     record that the work has begun
       hw complete                 make this try a success, whatever its exit code
       hw abort [REASON...]        make this try a failure, whatever its exit code
       hw add FILE|-               add that file's tasks to the run
       hw wait NEED...             wait until the needs are met, with this try's cores freed
END
}

main() {
  local command=${1-}
  shift
  [[ $command != help && $command != --help && $command != -h ]] || { usage; exit 0; }
  [[ ${HEADWATER_STATUS-} ]] || refuse 'HEADWATER_STATUS is not set. Run this from inside a task.'
  case $command in
    event)
      check_name "${1-}"
      [[ $# -le 2 && ${2-set} =~ ^(set|clear)$ ]] || refuse "an event is \"set\" or \"clear\", not \"${*:2}\"."
      say event "$1" "${2-set}" ;;
    meter)
      check_name "${1-}"
      [[ $# == 2 && $2 =~ ^[-+]?[0-9]{1,15}$ ]] || refuse "the meter $1 takes one integer, not \"${*:2}\"."
      say meter "$1" "$2" ;;
    label)
      check_name "${1-}"
      local text="${*:2}"
      say label "$1" "${text:0:max_text}" ;;
    init | complete | abort | msg)
      local text="$*"
      # The wrapper does not read status files, but must start nothing more after a failure.
      [[ $command != abort || ! ${HEADWATER_STATUS-} ]] || : >>"$HEADWATER_STATUS.abort"
      say child "$command" "${text:0:max_text}" ;;
    add) add "$@" ;;
    wait)
      (($#)) || refuse 'wait takes at least one need, such as "align" or "model:hour >= 12".'
      new_ask
      printf '%s\0' "$@" | ask wait ;;
    *) refuse "there is no command \"$command\"."$'\n'"$(usage)" ;;
  esac
}

add() {
  [[ $# == 1 ]] || refuse 'add takes one file, or - for standard input.'
  new_ask
  if [[ $1 == - ]]; then
    ask add "$PWD/-"
  else
    [[ -r $1 && ! -d $1 ]] || refuse "cannot read $1. Check the path."
    local file=$1
    [[ $file == /* ]] || file=$PWD/$file
    # shellcheck disable=SC2094
    ask add "$file" <"$file"
  fi
}

check_name() {
  [[ $1 && ${#1} -le 200 && $1 != *[[:space:][:cntrl:]]* ]] || refuse "a signal needs a name of one word, not \"$1\"."
}

say() {
  local line=$'\036'$1$'\t'${EPOCHREALTIME:-$(date +%s.%N)} field
  for field in "${@:2}"; do
    field=${field//\\/\\\\}
    field=${field//$'\t'/\\t}
    field=${field//$'\n'/\\n}
    line+=$'\t'${field//$'\036'/ }
  done
  until echo "$line" 2>/dev/null >>"$HEADWATER_STATUS"; do
    check_run_exists
    sleep 1
  done
}

new_ask() {
  ask=$$-$RANDOM$RANDOM
}

# Standard input is the question. Its checksum lets the agent tell when another host's write has reached it whole.
ask() {
  local file=$HEADWATER_STATUS.$ask code pause polls=0
  cat >"$file.ask" || refuse "cannot write $file.ask."
  say "$1" "$ask" "$(cksum <"$file.ask")" "${@:2}"
  # Opening the folder makes NFS forget that the answer was missing.
  until { read -r code; } 2>/dev/null 3<"${file%/*}/." <"$file.answer"; do
    ((++polls < 50)) && pause=0.02 || pause=0.1
    ((polls < 600)) || pause=1
    ((polls % 50)) || check_run_exists
    sleep "$pause"
  done
  ((code == 0)) || tail -n +2 "$file.answer" >&2
  exit "$code"
}

check_run_exists() {
  [[ $(LC_ALL=C stat -- "${HEADWATER_STATUS%/*}" 2>&1) =~ (No such file|Permission denied|Read-only) ]] || return 0
  refuse "cannot reach ${HEADWATER_STATUS%/*}. Has the run been removed?"
}

refuse() {
  echo "hw: $1" >&2
  exit 2
}

main "$@"
