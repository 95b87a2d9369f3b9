name: germline
description: The shape of a germline pipeline, with awk in place of the aligner and the caller.
params:
  sheet: { type: path, default: samples.csv }
  reference: { type: path, default: reference.fa }
  depth: { type: integer, default: 2 }
tables:
  lanes: { from: "{{ params.sheet }}", key: [sample, lane] }
  samples: { from: lanes, key: sample }
  chr: [chr1, chr2, chrX]
limits: { database: 2 }
workdir: results/germline
defaults: { retries: 1 }
tasks:
  index:
    inputs: { FASTA: "{{ params.reference }}" }
    outputs: { INDEX: reference.index }
    run: tr -d '>' < "$FASTA" | paste - - > "$INDEX"
  align:
    each: lanes
    inputs: { INDEX: "{{ tasks.index.outputs.INDEX }}", READS: "{{ row.fastq_1 }}" }
    outputs: { ALIGNED: "lanes/{{ key }}.tsv" }
    memory: [200M, 400M]
    script: align.sh
  merge:
    each: samples
    lists: { LANES: "{{ tasks.align.outputs.ALIGNED }}" }
    outputs: { ALIGNED: "samples/{{ key }}.tsv" }
    run: xargs -d '\n' cat < "$LANES" | sort -k1,1 -k2,2n > "$ALIGNED"
  call:
    each: { product: [samples, chr] }
    env: { SAMPLE: "{{ row.sample }}", CHR: "{{ row.chr }}", DEPTH: "{{ params.depth }}" }
    inputs: { INDEX: "{{ tasks.index.outputs.INDEX }}", ALIGNED: "{{ tasks.merge.outputs.ALIGNED }}" }
    outputs: { CALLS: "calls/{{ key }}.tsv" }
    script: call.sh
  joint:
    each: chr
    lists: { CALLS: "{{ tasks.call.outputs.CALLS }}" }
    outputs: { JOINT: "joint/{{ key }}.tsv" }
    limit: database
    script: joint.sh
  report:
    lists: { JOINTS: "{{ tasks.joint.outputs.JOINT }}" }
    outputs: { REPORT: variants.tsv }
    run: xargs -d '\n' cat < "$JOINTS" > "$REPORT"
