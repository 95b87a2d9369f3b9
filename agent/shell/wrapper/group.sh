# The command's process group, which must be empty before its try is over.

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

# One guard, in a process group of its own, serves all of a wrapper's tries. It is started when it is first needed.
hw_call_guard() {
  hw_guarded=1
  [[ $hw_guard ]] && echo "$hw_shell $hw_seconds $hw_name" >&"$hw_guard" && return
  [[ ! $hw_guard ]] || exec {hw_guard}>&-
  exec {hw_guard}> >(set -m; hw_guard_commands <&0 >/dev/null &)
}

hw_guard_commands() {
  trap '' TERM USR1 USR2 XCPU HUP
  hw_guard_command
  while read -r hw_shell hw_seconds hw_name; do
    hw_status=$hw_folder/tries/$hw_name
    [[ ! $hw_name ]] || hw_guard_command
  done
}

# Runs beside the command until the wrapper says that the try is over. It keeps the time limit, and does to the
# command's group what a scheduler does to the wrapper's: stop, continue or kill.
hw_guard_command() {
  local word state suspended='' seconds=0 peak=0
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
