import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect } from 'vitest';
import { test } from '../support/workspace.ts';

const example = (file: string) => resolve('examples', file);

describe.concurrent('the examples', () => {
  test('wordcount counts every word, and writes only under results/', async ({ workspace }) => {
    await workspace.output('run', example('wordcount/wordcount.yaml'));
    const words =
      readFileSync('LICENSE', 'utf8')
        .toLowerCase()
        .match(/[a-z]+/g) ?? [];
    const top = workspace.lines('results/wordcount/top.txt');
    expect(top).toHaveLength(10);
    expect(top[0]).toBe(`${words.filter((word) => word === 'the').length} the`);
    expect(workspace.lines('results/wordcount/totals.txt')).toHaveLength(new Set(words).size);
    expect(readdirSync(workspace.folder).sort()).toEqual(['.headwater', 'results']);
  });

  test.for(['yaml', 'ts'])('germline.%s finds the variants that its reads carry', async (ending, { workspace }) => {
    await workspace.output('run', example(`germline/germline.${ending}`));
    const variants = workspace.lines('results/germline/variants.tsv').map((line) => line.split('\t'));
    expect(variants.map(([chr, position, , , samples]) => `${chr}:${position} ${samples}`)).toEqual([
      'chr1:25 S01,S02',
      'chr2:17 S03',
      'chr2:33 S02',
      'chrX:40 S01',
    ]);
  });

  test('forecast post-processes an hour once the model has reached it, before the model ends', async ({
    workspace,
  }) => {
    await workspace.output('run', example('forecast/forecast.yaml'), '--id', workspace.id, '-j', '4');
    const bulletin = workspace.lines('results/forecast/bulletin.txt');
    expect(bulletin.slice(0, 3)).toEqual(['+000 h peak 40', '+003 h peak 20.00', '+006 h peak 15.00']);
    expect(bulletin).toHaveLength(9);
    const events = (await workspace.trace()).map((row) => `${row.event} ${row.node_id}`);
    const steps = ['node.meter model', 'node.create post.summary[000]', 'node.completed model'];
    expect([...new Set(events.filter((event) => steps.includes(event)))]).toEqual(steps);
  });

  test('driver finds a square root on one core', async ({ workspace }) => {
    await workspace.output('run', example('driver/driver.yaml'), '-j', '1');
    expect(Number(workspace.read('results/driver/root.txt'))).toBeCloseTo(Math.SQRT2, 2);
  });
});
