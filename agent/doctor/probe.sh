#!/bin/bash
# The test job. Usage: probe.sh FOLDER. It writes what it finds on the compute node to FOLDER/found.
cd -- "$1" || exit 0
{
  echo "host $HOSTNAME"
  echo "bash ${BASH_VERSINFO[0]}.${BASH_VERSINFO[1]}"
  for tool in sed stat cksum mkdir sleep date; do
    type "$tool" &>/dev/null || echo "missing $tool"
  done
  said=$(/bin/bash -ec 'source ./setup' 2>&1 </dev/null) || echo "setup exit code $?: ${said##*$'\n'}"
  echo 'end .'
} >found
exit 0
