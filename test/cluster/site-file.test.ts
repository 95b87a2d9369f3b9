import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { defaultSiteConfig } from '../../agent/site/config.ts';
import { readSiteFile } from '../../agent/site/read.ts';

const folder = mkdtempSync(join(tmpdir(), 'headwater-site-'));
afterAll(() => rmSync(folder, { recursive: true }));

const example = readFileSync(new URL('site.yaml', import.meta.url), 'utf8');

function read(text: string) {
  writeFileSync(join(folder, 'site.yaml'), text);
  return readSiteFile(join(folder, 'site.yaml'));
}

test.each([
  ['as it is', example],
  ['as Windows saves it', `\ufeff${example.replaceAll('\n', '\r\n')}`],
])("the manual's example is read %s", async (_, text) => {
  expect(readFileSync(new URL('../../docs/clusters.md', import.meta.url), 'utf8')).toContain(example);
  expect(await read(text)).toEqual({
    ...defaultSiteConfig,
    executor: 'sge',
    queue: 'long.q',
    project: 'genomics',
    options: ['-l', 'arch=lx-amd64'],
    maxJobs: 2000,
    graceMs: 180_000,
    setup: 'source /etc/profile.d/modules.sh\nexport TMPDIR=/scratch/$USER\n',
    allow: { folders: ['/data/projects', '/data/reference'] },
  });
});

test.each([
  ['# nothing yet\n', {}],
  ['cores: 8\nmemory: 1.5 GB\nmemory_per_slot: no', { cores: 8, memoryMb: 1536, memoryPerSlot: false }],
  ['project: 007\noptions: -l gpu=1', { project: '007', options: ['-l', 'gpu=1'] }],
  ['poll_min: 2m', { pollMinMs: 120_000, pollMaxMs: 120_000 }],
  ['poll_max: 200ms', { pollMinMs: 200, pollMaxMs: 200 }],
  ['allow: { workflows: [] }', { allow: { workflows: [] } }],
])('%j is read', async (text, settings) => {
  expect(await read(text)).toEqual({ ...defaultSiteConfig, ...settings });
});

test.each([
  ['executor: sge\nmax_job: 5', /site.yaml:2:1: there is no field "max_job"[\s\S]*"max_jobs"/],
  ['executor: pbs', /site.yaml:1:1: "pbs" is not a choice/],
  ['\ngrace: 90', /site.yaml:2:1: [\s\S]*with its unit/],
  ['max_jobs: 0', /a whole number from 1/],
  ['poll_min: 0s', /this wait is 0/],
  ['poll_min: 5s\npoll_max: 2s', /longer than poll_max/],
  ['options: ["-l gpu=1"]', /one argument to an item/],
  ['allow:\n  folders:\n    - data', /site.yaml:3:7: [\s\S]*an absolute path/],
  ['allow:\n  workflows:\n', /the whole digest/],
  ['allow:\n  folder: /data', /"folders"/],
  ['allow:\n', /"allow" cannot be/],
])('%j is refused', async (text, message) => {
  await expect(read(text)).rejects.toMatchObject({ name: 'Refusal', message: expect.stringMatching(message) });
});
