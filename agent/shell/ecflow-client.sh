#!/bin/bash -p
# ecFlow's child commands, turned into those of hw.

[[ ! ${NO_ECF+set} ]] || exit 0

command='' words=()
while (($#)); do
  case $1 in
    # These say where the server is and who calls it, which the status file already settles.
    --host=* | --port=* | --rid=* | --ssl | --debug | -d) ;;
    --host | --port | --rid) shift ;;
    --*)
      if [[ $command ]]; then
        words+=("$1")
      else
        command=${1%%=*}
        [[ $1 != *=?* ]] || words+=("${1#*=}")
      fi ;;
    *) words+=("$1") ;;
  esac
  shift
done

case $command in
  --init | --complete | --abort | --event | --meter | --label | --msg)
    # shellcheck source=agent/shell/hw.sh
    source "${BASH_SOURCE[0]%/*}/hw" "${command#--}" "${words[@]}" ;;
  *)
    echo "ecflow_client: Headwater has no \"$command\". It takes --init, --complete, --abort, --event, --meter, --label and --msg." >&2
    exit 1 ;;
esac
