#!/bin/bash
# Runs the same two jobs under a real ecFlow server, which writes server.log in the current folder.
# The server can only listen on every interface, so start this in a network namespace of its own.
set -eu
ip link set lo up
export ECF_HOST=localhost ECF_PORT=3141 ECF_HOME=$PWD ECF_LOG=$PWD/server.log

mkdir -p suite/fc
for task in good bad; do
  cat >"suite/fc/$task.ecf" <<'JOB'
#!/bin/bash
export ECF_NAME=%ECF_NAME% ECF_PASS=%ECF_PASS% ECF_TRYNO=%ECF_TRYNO% INCLUDES=. ANALYSIS=%ANALYSIS%
exec bash model.sh
JOB
done
cat >suite.def <<'SUITE'
suite suite
  edit ECF_TRIES 1
  family fc
    task good
      edit ANALYSIS suite.yaml
      label phase ""
      event ready
      meter hour 0 24
    task bad
      edit ANALYSIS missing.grib
      label phase ""
      event ready
  endfamily
endsuite
SUITE

ecflow_server &
trap 'kill -9 $! 2>/dev/null' EXIT
until (: <>"/dev/tcp/127.0.0.1/$ECF_PORT") 2>/dev/null; do
  kill -0 $!
  sleep 0.1
done
ecflow_client --restart
ecflow_client --load=suite.def
ecflow_client --begin=suite
until grep -q ' complete: /suite/fc/good' server.log && grep -q ' aborted: /suite/fc/bad' server.log; do
  ((SECONDS < 60))
  sleep 0.1
done
