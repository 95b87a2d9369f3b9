# Bash may have read a login profile or BASH_ENV, and takes functions from the environment. What they changed is meant
# for commands, which read BASH_ENV for themselves. It is undone here, before the rest of the wrapper is parsed.

set +aekuvx -Cf
shopt -u expand_aliases
trap - DEBUG ERR EXIT RETURN
IFS=$' \t\n'
export -n SHELLOPTS BASHOPTS TIMEFORMAT

# What commands inherit is only set aside, and hw_set_aside is the code that brings it back.
hw_hidden='' hw_set_aside=''

# The first forbids process substitution before bash 5.1, and the second would cut every `read` short.
for hw_word in POSIXLY_CORRECT TMOUT; do
  [[ ${!hw_word+set} ]] && hw_line=$(declare -p "$hw_word") && unset "$hw_word" && hw_set_aside+=$hw_line$'\n'
done 2>/dev/null

# Functions that hide a builtin or a program.
for hw_word in $(declare -F); do
  declare -F -- "$hw_word" && { type -P -- "$hw_word" || enable -- "$hw_word"; } && hw_hidden+=" $hw_word"
done &>/dev/null
# shellcheck disable=SC2086
if [[ $hw_hidden ]]; then
  hw_set_aside=$(declare -f -- $hw_hidden; declare -Fx)$'\n'$hw_set_aside
  unset -f -- $hw_hidden
fi
