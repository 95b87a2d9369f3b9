import { describe, expect, test } from 'vitest';
import { graphOf, idsOf, labelsOf, neededBy, nodeOf, refusalOf, START_US, valuesOf } from './support.ts';

const GERMLINE = `
tables:
  lanes: { from: /data/sheet.csv, key: [sample, lane] }
  samples: { from: lanes, key: sample }
  chr: [chr1, chr2]
defaults: { run: work }
tasks:
  joint: { each: chr, lists: { VCFS: "{{ tasks.call.outputs.VCF }}" } }
  align: { each: lanes, inputs: { READS: "{{ row.reads }}" }, outputs: { BAM: "l/{{ key }}" } }
  merge: { each: samples, lists: { BAMS: "{{ tasks.align.outputs.BAM }}" }, outputs: { BAM: "s/{{ key }}" } }
  call:
    each: { product: [samples, chr] }
    env: { SEX: "{{ row.sex }}" }
    inputs: { BAM: "{{ tasks.merge.outputs.BAM }}" }
    outputs: { VCF: "v/{{ key }}" }
`;
const HEADER = 'sample,lane,reads,sex\n';
const germline = (rows: string) => graphOf(GERMLINE, { sheets: { lanes: HEADER + rows } });

describe('the join rule', () => {
  const graph = germline('B,2,b2,F\nA,1,a1,M\nB,1,b1,F\n');

  test('selects the nodes that agree on the shared key columns, in row order', () => {
    expect(neededBy(graph, 'merge[B]')).toEqual(['align[B_2]', 'align[B_1]']);
    expect(neededBy(graph, 'call[A_chr2]')).toEqual(['merge[A]']);
    expect(valuesOf(graph, 'joint[chr1]').lists).toEqual({ VCFS: ['v/B_chr1', 'v/A_chr1'] });
    expect(valuesOf(graph, 'call[A_chr2]')).toMatchObject({ env: { SEX: 'M' }, inputs: { BAM: 's/A' } });
  });

  test('puts each node after all that it needs', () => {
    expect([...new Set(graph.nodes.map((node) => node.task.name))]).toEqual(['align', 'merge', 'call', 'joint']);
  });

  test('labels a need alike whatever the other rows are', () => {
    expect(labelsOf(graph, 'merge[B]')).toEqual(['align[sample=B]']);
    expect(labelsOf(germline('B,1,b1,F\n'), 'merge[B]')).toEqual(['align[sample=B]']);
  });

  test('reports each join, and the cells of a key', () => {
    expect(graph.keyCellsOf(nodeOf(graph, 'call[A_chr2]'))).toEqual([
      { column: 'sample', value: 'A' },
      { column: 'chr', value: 'chr2' },
    ]);
    expect(graph.joins()).toContainEqual({ task: 'joint', on: 'call', columns: ['chr'] });
  });

  test('refuses a column on which merged rows disagree, with both lines', () => {
    expect(refusalOf(() => germline('B,1,b1,F\nB,2,b2,M\n'))).toContain(
      'differ in "sex": "F" (/data/sheet.csv:2) and "M" (/data/sheet.csv:3)',
    );
  });

  test('compares cells, not joined keys', () => {
    const yaml = `
      tables: { p: { from: p, key: [a, b] }, q: { from: q, key: [b, a] } }
      tasks: { one: { each: p }, two: { each: q, needs: one } }`;
    expect(neededBy(graphOf(yaml, { sheets: { p: 'a,b\nx,y\ny,x', q: 'b,a\ny,x' } }), 'two[y_x]')).toEqual([
      'one[x_y]',
    ]);
    expect(refusalOf(() => graphOf(yaml, { sheets: { p: 'a,b\nx_y,z', q: 'a,b\nx,y_z' } }))).toContain(
      'two[y_z_x] (/flow/q:2) selects no node of one: none has a=x, b=y_z',
    );
  });

  test('needs all of a list written in place, but pairs a single lookup with one written alike', () => {
    const graph = graphOf(`
      defaults: { run: work, each: [x, y] }
      tasks:
        a: { outputs: { O: "{{ row.item }}.txt" } }
        all: { needs: a }
        one: { inputs: { I: "{{ tasks.a.outputs.O }}" } }`);
    expect(neededBy(graph, 'all[x]')).toEqual(['a[x]', 'a[y]']);
    expect(neededBy(graph, 'one[y]')).toEqual(['a[y]']);
  });

  test('joins each task of a group, and leaves out the task that asks', () => {
    const graph = graphOf(`
      tables: { hour: [1, 2] }
      defaults: { run: work }
      tasks:
        ship: { each: hour, lists: { ALL: "{{ tasks.gfs.post.*.outputs.O }}" } }
        gfs.end: { needs: gfs.* }
        gfs.post.map: { each: hour, outputs: { O: "map{{ key }}" } }
        gfs.post.grid: { outputs: { O: grid } }`);
    expect(valuesOf(graph, 'ship[2]').lists).toEqual({ ALL: ['map2', 'grid'] });
    expect(neededBy(graph, 'gfs.end')).toEqual(['gfs.post.map[1]', 'gfs.post.map[2]', 'gfs.post.grid']);
  });
});

describe('tables', () => {
  const keysOf = (each: string) => graphOf(`tasks: { t: { each: ${each} } }`).nodes.map((node) => node.key);

  test.each([
    ['{ range: [000, 007], step: 3 }', ['000', '003', '006']],
    ['{ range: [9, 11] }', ['9', '10', '11']],
    ['{ range: [1, -1], step: -1 }', ['1', '0', '-1']],
    ['[007, 3.10, no, 1e5, null]', ['007', '3.10', 'no', '1e5', 'null']],
    ['{ product: [[a, b], { range: [1, 2] }] }', ['a_1', 'a_2', 'b_1', 'b_2']],
  ])('%s gives its keys as typed', (each, keys) => expect(keysOf(each)).toEqual(keys));

  test('"#" numbers the rows within the other key columns, whatever the case of the header', () => {
    const yaml = 'tables: { s: { from: s, key: [sample_id, "#"] } }\ntasks: { t: { each: s } }';
    expect(idsOf(graphOf(yaml, { sheets: { s: 'Sample ID\nA\nB\nA' } }))).toEqual(['t[A_1]', 't[B_1]', 't[A_2]']);
  });

  test.each([
    ['A,1\nA,2', 'two rows have the key "A" (/flow/s:2 and /flow/s:3)'],
    [',1', 'the key "" in column "id" (/flow/s:2) is empty'],
    ['../x,1', 'could lead out of a folder'],
    ['..,1', 'could lead out of a folder'],
    ['"a\nb",1', 'is not one line of text'],
    ['', '/flow/s has no rows'],
  ])('refuses the rows %j', (rows, message) => {
    const yaml = 'tables: { s: { from: s } }\ntasks: { t: { each: s } }';
    expect(refusalOf(() => graphOf(yaml, { sheets: { s: `id,n\n${rows}` } }))).toContain(message);
  });

  const PRODUCED = `
    tables: { parts: { from: "{{ tasks.split.outputs.TABLE }}" } }
    defaults: { run: work }
    tasks:
      gather: { lists: { ALL: "{{ tasks.work.outputs.O }}" } }
      work: { each: parts, inputs: { I: "{{ row.file }}" }, outputs: { O: "{{ key }}.out" } }
      split: { outputs: { TABLE: parts/all.csv } }`;

  test('a scatter is one placeholder until its produced table is read', () => {
    const before = graphOf(PRODUCED);
    expect(idsOf(before)).toEqual(['split', 'work', 'gather']);
    expect(nodeOf(before, 'work').awaitsTable).toBe('parts');
    expect(neededBy(before, 'gather')).toEqual(['work']);
    expect(before.sources).toEqual([{ table: 'parts', path: 'parts/all.csv', producer: nodeOf(before, 'split') }]);

    const after = graphOf(PRODUCED, { sheets: { parts: 'id,file\np,p.txt' } });
    expect(neededBy(after, 'work[p]')).toEqual(['split']);
    expect(valuesOf(after, 'work[p]').inputs).toEqual({ I: 'parts/p.txt' });
  });
});

test('each form of need is resolved, once', () => {
  const graph = graphOf(`
    tasks:
      model: {}
      qc: { each: [a, "b]:c"] }
      post:
        each: [010]
        deadline: 90m
        needs:
          - model:ready
          - model:ready
          - "model:hour >= {{ key }}"
          - "qc[b]:c]"
          - { task: qc, optional: true }
          - any: [model, { at: "06:30" }]
          - file: "in/{{ key }}"`);
  const { needs, deadlineUs } = nodeOf(graph, 'post[010]');
  expect(needs).toMatchObject([
    { label: 'model:ready', until: { kind: 'event', name: 'ready' } },
    { label: 'model:hour >= 10', until: { kind: 'meter', name: 'hour', reaches: 10 } },
    { label: 'qc[b]:c]', until: { kind: 'done' } },
    { label: 'qc (optional)', until: { kind: 'ended' } },
    { kind: 'any', needs: [{ label: 'model' }, { kind: 'at', timeUs: Date.parse('2027-03-02T06:30Z') * 1000 }] },
    { kind: 'file', path: 'in/010' },
  ]);
  expect(deadlineUs).toBe(START_US + 90 * 60e6);
});
