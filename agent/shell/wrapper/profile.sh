# Bash may have read a login profile or BASH_ENV, and takes functions from the environment. What they changed is meant
# for commands, which read BASH_ENV for themselves. It is undone here, before the rest of the wrapper is parsed.

set +aeuvx -Cf
shopt -u expand_aliases
trap - DEBUG ERR EXIT RETURN
IFS=$' \t\n'
export -n SHELLOPTS BASHOPTS TIMEFORMAT

# A function that hides a builtin or a program is set aside, and so is TMOUT, which would cut every `read` short.
# hw_set_aside is the code that brings them back.
hw_hidden='' hw_set_aside=''
for hw_word in $(declare -F); do
  declare -F -- "$hw_word" && { type -P -- "$hw_word" || enable -- "$hw_word"; } && hw_hidden+=" $hw_word"
done &>/dev/null
if [[ $hw_hidden ]]; then
  # shellcheck disable=SC2086
  { hw_set_aside=$(declare -f -- $hw_hidden; declare -Fx)$'\n'; unset -f -- $hw_hidden; }
fi
if [[ $TMOUT ]]; then
  hw_word=$(declare -p TMOUT)
  unset TMOUT 2>/dev/null && hw_set_aside+=$hw_word
fi
