name: forecast
description: Each hour is post-processed while the model runs on. It takes two cores to see that.
params:
  last: { type: integer, default: 24, description: The last forecast hour. }
  pace: { type: number, default: 0.3, description: The seconds that three model hours take. }
tables:
  hour: { range: [000, "{{ params.last }}"], step: 3 }
workdir: results/forecast
tasks:
  analysis:
    outputs: { START: analysis.txt }
    run: echo 0 0 0 0 40 0 0 0 0 > "$START"
  model:
    env: { LAST: "{{ params.last }}", PACE: "{{ params.pace }}" }
    inputs: { START: "{{ tasks.analysis.outputs.START }}" }
    deadline: 10m
    script: model.sh
  post.summary:
    each: hour
    needs: ["model:hour >= {{ key }}"]
    env: { HOUR: "{{ key }}" }
    inputs: { FIELD: "fields/f{{ key }}.txt" }
    outputs: { SUMMARY: "summaries/f{{ key }}.txt" }
    run: tr ' ' '\n' < "$FIELD" | sort -n | tail -n 1 | sed "s/^/+$HOUR h peak /" > "$SUMMARY"
  post.grid:
    needs: ["model:ready"]
    inputs: { GRID: fields/grid.txt }
    outputs: { POINTS: points.txt }
    run: seq "$(cat "$GRID")" > "$POINTS"
  bulletin:
    needs: [model, post.*]
    lists: { SUMMARIES: "{{ tasks.post.summary.outputs.SUMMARY }}" }
    outputs: { BULLETIN: bulletin.txt }
    run: xargs -d '\n' cat < "$SUMMARIES" | tee "$BULLETIN"
