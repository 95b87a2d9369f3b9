# Writing to the status file, whatever the filesystem does.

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

# NFS may refuse a write only when the file is closed, which bash does not notice, so the last line is read back.
hw_append() {
  local lines
  until echo "$1" >>"$hw_status" && { ! mapfile -t lines <"$hw_status" || [[ ${lines[*]} == *"${1##*$'\n'}"* ]]; }; do
    hw_wait_for_spool || return
  done
}

# A full or absent filesystem only delays a try. The removal of the run's folder makes it pointless.
hw_wait_for_spool() {
  ! hw_is_absent "${hw_status%/*}" && sleep 1
}

hw_is_absent() {
  [[ $(LC_ALL=C stat -- "$1" 2>&1) == *'No such file or directory' ]]
}
