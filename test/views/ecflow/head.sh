set -eu
export ECF_RID=$$
ecflow_client --init=$$

on_error() {
  set +e
  wait
  ecflow_client --abort=trap
  trap - EXIT
  exit 0
}
trap on_error EXIT HUP INT QUIT TERM
