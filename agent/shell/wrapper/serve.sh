# The loop that runs tries. Bash copies a function each time it is called, and after a fork each page that it
# touches is a fault, so what every try does is written out here, and only the rest is in functions.

hw_serve() {
  until [[ $hw_interrupted ]]; do
    [[ $hw_shell ]] || hw_fork_shell
    # shellcheck disable=SC2086
    { read -r -d "$hw_tab" $hw_head && read -r -N "$hw_length" hw_command; } || break
    # turn.ts says what hw_turn is. Before bash 5 there is no clock, and every follower is skipped.
    if [[ $hw_turn == ??* && ( $hw_failed || ! $EPOCHREALTIME || ${EPOCHREALTIME/[.,]/} -gt ${hw_turn%?} ) ]]; then
      [[ $hw_turn == *+ ]] || echo "$hw_rs"
      continue
    fi
    kill -0 "$hw_shell" || hw_fork_shell
    printf '%s %s\n%s' "$hw_name" "$hw_length" "$hw_command" >&"${hw_pipe[1]}"

    # Creating the status file is what entitles a wrapper to the try.
    hw_notes='' hw_code='' hw_failed=''
    hw_line=${hw_rs}claim$hw_tab${EPOCHREALTIME:-$(date +%s.%N)}$hw_tab$hw_shell$hw_tab${hw_job:-$hw_shell}$hw_tab$hw_identity
    if { hw_status=$hw_folder/tries/$hw_name; echo "$hw_line"; } >"$hw_folder/tries/$hw_name" || hw_claim_again; then
      if [[ ! $hw_checks$hw_manifest && $hw_seconds == 0 ]] || hw_prepare; then
        # Bash's own word of a killed job lands in the status file too, where a line without the mark is nothing.
        until {
          time {
            echo >&"${hw_pipe[1]}"
            wait "$hw_shell"
            hw_code=$?
            ((hw_code <= 128)) || hw_wait_on
            # Or bash goes on to file the job in a table so large that it slows every later fork.
            disown -a
          }
        } 2>>"$hw_status"; do hw_wait_for_spool || break; done
      fi
      if [[ $hw_code$hw_checks$hw_guarded != 0 ]] || kill -0 -- "-$hw_shell"; then hw_conclude; fi
      hw_shell=''
      hw_line=$hw_notes${hw_rs}exit$hw_tab${EPOCHREALTIME:-$(date +%s.%N)}$hw_tab$hw_code
      { [[ ! $hw_manifest ]] && echo "$hw_line" >>"$hw_status"; } || hw_append "$hw_line"
      [[ $hw_turn == *+ && ( $hw_code != 0 || $hw_notes == *"$hw_rs"fault* || -e $hw_status.abort ) ]] && hw_failed=1
      hw_status=''
    else
      hw_discard_shell
    fi
    [[ $hw_manifest$hw_interrupted || $hw_turn == *+ ]] || echo "$hw_rs"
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
    # The code was lost to a trap, and so the try has been interrupted in any case.
    ((hw_code >= 0)) || hw_code=143
    [[ $last ]] && return
  done
}

hw_discard_shell() {
  kill -KILL "$hw_shell"
  wait "$hw_shell"
  hw_shell=''
}

# Returns false if the command is not to start.
hw_prepare() {
  hw_outputs=() hw_kinds=() hw_leftovers=()
  [[ ! $hw_checks ]] || hw_check_inputs || return
  [[ $hw_seconds == 0 && ! $hw_manifest ]] || hw_call_guard
}

hw_conclude() {
  if [[ ! $hw_code ]]; then
    hw_discard_shell
  elif ((hw_code)) || kill -0 -- "-$hw_shell"; then
    hw_clear_group
  fi
  # Twice, since a `read` that times out just as a line comes may lose it.
  [[ ! $hw_guarded ]] || printf 'over\nover\n' >&"$hw_guard"
  hw_guarded=''
  [[ ! $hw_code || ! $hw_checks ]] || hw_check_outputs
}

hw_interrupt() {
  hw_woken=1 hw_interrupted=1
  [[ $hw_status ]] || exit 0
  hw_append "${hw_rs}interrupted$hw_tab$1"
  [[ ! $hw_shell ]] || kill -TERM -- "-$hw_shell"
}
