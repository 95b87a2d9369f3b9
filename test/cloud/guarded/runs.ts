import { randomBytes } from 'node:crypto';
import { DeleteItemCommand } from '@aws-sdk/client-dynamodb';
import { DeleteObjectCommand, ListObjectsV2Command } from '@aws-sdk/client-s3';
import { expect } from 'vitest';
import { getBytes } from '../../../shared/aws/bucket.ts';
import { folders } from '../../../shared/aws/names.ts';
import { dynamoIndex } from '../../../shared/aws/run-index.ts';
import { gridEngine } from '../../cluster/schedulers.ts';
import { available } from '../../support/requires.ts';
import { awaitFile, type Workspace } from '../../support/workspace.ts';
import { admin, succeeds, sweep, test } from './stack.ts';

const { bucket, indexTable } = admin;

const object = async (key: string) => Buffer.from((await getBytes(bucket, key)) ?? []).toString();

/** `trace --follow` renders the log. */
async function expectTraceInS3(workspace: Workspace): Promise<void> {
  const rendered = `${await workspace.output('trace', workspace.id, '--follow')}\n`;
  expect(await object(`runs/${workspace.id}/trace.tsv`)).toBe(rendered);
}

test.runIf(available('Grid Engine', gridEngine.isUp()))(
  'a pipeline runs on Grid Engine through a kill -9 of its agent, each command once and after its parents',
  async ({ site, workspace }) => {
    const step = (check: string) => `"${check}; echo $HEADWATER_NODE >> ran; touch $HEADWATER_NODE"`;
    workspace.workflow(`
      tables: { sample: [a, b, c, d, e] }
      tasks:
        index: { run: ${step('true')} }
        trim: { each: sample, run: ${step(`touch trimming; ${awaitFile('go')}`)} }
        align: { each: sample, needs: [index, trim], env: { S: "{{ key }}" }, run: ${step('ls index trim?$S?')} }
        report: { needs: [align], run: ${step('test $(ls align* | wc -l) = 5')} }`);
    Object.assign(site.login.env, gridEngine.env);
    const agent = site.agent('--executor', 'sge');
    const run = workspace.run();
    await workspace.untilExists('trimming');
    agent.kill('SIGKILL');
    await agent;
    workspace.write('go');
    site.agent('--executor', 'sge');

    await succeeds(run);
    expect([workspace.lines('ran').length, new Set(workspace.lines('ran')).size]).toEqual([12, 12]);
    await expectTraceInS3(workspace);
  },
);

test('a workflow and a sheet too large for any message travel through the bucket', async ({ site, workspace }) => {
  const noise = () => randomBytes(75_000).toString('base64');
  const note = noise();
  workspace.write('big.sh', `# ${noise()}\necho "$NOTE" > note`);
  workspace.write('samples.csv', `sample,note\nS1,${note}\n`);
  workspace.workflow(`
    tables: { samples: { from: samples.csv, key: sample } }
    tasks: { big: { each: samples, env: { NOTE: "{{ row.note }}" }, script: big.sh } }`);
  site.agent();
  await succeeds(workspace.run());

  expect(workspace.lines('note')).toEqual([note]);
  for (const Prefix of [folders.requests, folders.commits, folders.site(site.name, 'orders')]) {
    const { KeyCount } = await bucket.s3.send(new ListObjectsV2Command({ Bucket: bucket.name, Prefix }));
    expect(KeyCount, Prefix).toBeGreaterThan(0);
  }
});

test("a live run's trace is in S3 after a sweep, and deleted traces and summary are rebuilt", async ({
  site,
  workspace,
}) => {
  const { id } = workspace;
  site.agent();
  workspace.workflow(`tasks: { flaky: { run: "touch started; ${awaitFile('go')}; test $HEADWATER_TRY = 2" } }`);
  const run = workspace.run();
  await workspace.untilExists('started');
  await sweep();
  expect(await object(`runs/${id}/trace.tsv`)).toContain('\tnode.create\t');
  workspace.write('go');
  expect([(await run).exitCode, (await workspace.resume()).exitCode]).toEqual([1, 0]);
  await expectTraceInS3(workspace);
  await sweep();
  expect(await dynamoIndex(indexTable).active()).not.toContainEqual(expect.objectContaining({ runId: id }));

  const keys = ['', 'attempts/1/', 'attempts/2/'].map((folder) => `runs/${id}/${folder}trace.tsv`);
  const before = await Promise.all(keys.map(object));
  for (const Key of keys) await bucket.s3.send(new DeleteObjectCommand({ Bucket: bucket.name, Key }));
  const Key = { kind: { S: 'run' }, name: { S: id } };
  await indexTable.dynamo.send(new DeleteItemCommand({ TableName: indexTable.name, Key }));
  expect(await workspace.output('rebuild', id)).toContain(`s3://${bucket.name}/${keys[0]}`);
  expect(await Promise.all(keys.map(object))).toEqual(before);
  expect(await workspace.output('ls')).toContain(id);
});
