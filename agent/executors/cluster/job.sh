#!/bin/bash
# What the scheduler runs. Usage: job.sh ENVIRONMENT WRAPPER [ARGUMENT]...
# The agent's environment comes in a private file, because `qstat -j` shows everyone what `qsub -V` passes.
# What the scheduler has set for this job and this host stands, but for the search paths.

# Any status but 0 may mean something to the scheduler.
exec 3<"$1" || exit 0
shift
while IFS= read -r -d '' -u 3; do
  case ${REPLY%%=*} in
    PATH | LD_LIBRARY_PATH) export "$REPLY" ;;
    *) declare -p "${REPLY%%=*}" &>/dev/null || export "$REPLY" ;;
  esac
done
exec 3<&-
# Grid Engine starts this as a login shell, whose $BASH is the account's shell, which may be csh.
exec /bin/bash "$@"
