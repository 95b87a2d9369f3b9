name: driver
description: A script adds tasks, reads their results and adds more, until it has found a square root.
params:
  number: { type: integer, default: 2 }
  script: { type: path, default: search.mjs }
workdir: results/driver
tasks:
  search:
    env: { NUMBER: "{{ params.number }}" }
    inputs: { SCRIPT: "{{ params.script }}" }
    outputs: { ROOT: root.txt }
    run: node "$SCRIPT"
  show:
    inputs: { ROOT: "{{ tasks.search.outputs.ROOT }}" }
    run: cat "$ROOT"
