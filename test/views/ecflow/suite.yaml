name: suite
ecflow: true
on_failure: continue
defaults:
  env: { INCLUDES: . }
tasks:
  fc.good: { script: model.sh, env: { ANALYSIS: suite.yaml } }
  fc.bad: { script: model.sh, env: { ANALYSIS: missing.grib } }
