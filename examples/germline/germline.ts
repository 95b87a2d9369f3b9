import { key, workflow } from 'headwater';

const flow = workflow({
  name: 'germline',
  description: 'The shape of a germline pipeline, with awk in place of the aligner and the caller.',
  params: {
    sheet: { type: 'path', default: 'samples.csv' },
    reference: { type: 'path', default: 'reference.fa' },
    depth: { type: 'integer', default: 2 },
  },
  limits: { database: 2 },
  workdir: 'results/germline',
  defaults: { retries: 1 },
});

const lanes = flow.table('lanes', { from: flow.params.sheet, key: ['sample', 'lane'], columns: ['fastq_1'] });
const samples = flow.table('samples', { from: lanes, key: 'sample' });
const chr = flow.table('chr', ['chr1', 'chr2', 'chrX']);

const index = flow.task('index', {
  inputs: { FASTA: flow.params.reference },
  outputs: { INDEX: 'reference.index' },
  run: `tr -d '>' < "$FASTA" | paste - - > "$INDEX"`,
});

const align = flow.task('align', {
  each: lanes,
  inputs: { INDEX: index.outputs.INDEX, READS: lanes.row.fastq_1 },
  outputs: { ALIGNED: `lanes/${key}.tsv` },
  memory: ['200M', '400M'],
  script: 'align.sh',
});

const merge = flow.task('merge', {
  each: samples,
  lists: { LANES: align.outputs.ALIGNED },
  outputs: { ALIGNED: `samples/${key}.tsv` },
  run: `xargs -d '\\n' cat < "$LANES" | sort -k1,1 -k2,2n > "$ALIGNED"`,
});

const call = flow.task('call', {
  each: { product: [samples, chr] },
  env: { SAMPLE: samples.row.sample, CHR: chr.row.chr, DEPTH: flow.params.depth },
  inputs: { INDEX: index.outputs.INDEX, ALIGNED: merge.outputs.ALIGNED },
  outputs: { CALLS: `calls/${key}.tsv` },
  script: 'call.sh',
});

const joint = flow.task('joint', {
  each: chr,
  lists: { CALLS: call.outputs.CALLS },
  outputs: { JOINT: `joint/${key}.tsv` },
  limit: 'database',
  script: 'joint.sh',
});

flow.task('report', {
  lists: { JOINTS: joint.outputs.JOINT },
  outputs: { REPORT: 'variants.tsv' },
  run: `xargs -d '\\n' cat < "$JOINTS" > "$REPORT"`,
});

export default flow;
