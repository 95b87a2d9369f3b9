import {
  EventBridgeClient,
  ListRulesCommand,
  ListTargetsByRuleCommand,
  PutEventsCommand,
} from '@aws-sdk/client-eventbridge';
import { GetRolePolicyCommand, IAMClient, ListRolePoliciesCommand, PutRolePolicyCommand } from '@aws-sdk/client-iam';
import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { CreateBucketCommand, PutBucketNotificationConfigurationCommand, PutObjectCommand } from '@aws-sdk/client-s3';
import { expect } from 'vitest';
import { getBytes } from '../../../shared/aws/bucket.ts';
import { workflowPrefix } from '../../../shared/aws/triggers/rule-plan.ts';
import { gridEngine } from '../../cluster/schedulers.ts';
import { available } from '../../support/requires.ts';
import { eventually, parseTrace, type Workspace } from '../../support/workspace.ts';
import { heard, untilHeard } from './alarms.ts';
import { admin, operatorKeys, type Site, succeeds, sweep, test } from './stack.ts';

const [bus, iam, { s3 }] = [new EventBridgeClient(), new IAMClient(), admin.bucket];
const RoleName = String(Reflect.get(admin.deployment, 'UploadRole')).split('/').at(-1);

test.runIf(available('Grid Engine', gridEngine.isUp()))(
  'an upload starts one run on Grid Engine, whose trace appears in S3 and whose failure is told',
  async ({ site, workspace }) => {
    const bucket = await createBucket(site);
    Object.assign(site.login.env, gridEngine.env);
    site.agent('--executor', 'sge');
    await push(
      workspace,
      site,
      `
params: { sheet: { type: path } }
tables: { samples: { from: "{{ params.sheet }}", key: sample } }
on:
  - s3: { bucket: ${bucket}, key: "runs/{flowcell}/SampleSheet.csv" }
    id: "fc-{{ event.flowcell }}"
    params: { sheet: "{{ event.url }}" }
notify: [failed]
tasks:
  align: { each: samples, env: { SAMPLE: "{{ row.sample }}" }, run: 'echo "$SAMPLE" >> ran; test "$SAMPLE" != bad' }`,
    );
    const sheet = 'sample\nS1\nS2\n';
    const object = await upload(bucket, 'runs/A1/SampleSheet.csv', sheet);
    await upload(bucket, 'runs/B2/SampleSheet.csv', 'sample\nbad\n');

    const trace = await untilTraced('fc-A1');
    expect(trace.at(-1)).toMatchObject({ event: 'run.end', status: 'finished' });
    expect(trace.find(({ event }) => event === 'node.submit')?.job_id).toMatch(/^\d+/);
    await untilHeard('^fc-B2: align\\[bad\\] failed');

    await deliver(site, { detail: object });
    await upload(bucket, 'runs/A1/SampleSheet.csv', sheet);
    await upload(bucket, 'runs/A1/SampleSheet.csv', `${sheet}S3\n`);
    await untilHeard(`trigger of ${site.name} was refused.*already a run "fc-A1", which was started for other content`);
    expect(site.login.lines('fc-A1/ran').sort()).toEqual(['S1', 'S2']);
    expect(await runsOf(workspace, site)).toEqual(['fc-A1', 'fc-B2']);
    expect(heard.filter((line) => line.includes(`trigger of ${site.name} was`))).toHaveLength(1);
  },
);

test('an upload to a dark site waits, its key stays text, and its run can be resumed', async ({ site, workspace }) => {
  const bucket = await createBucket(site);
  await push(
    workspace,
    site,
    `
workdir: ${workspace.folder}
params: { note: { type: path }, name: { type: string } }
on: { s3: { bucket: ${bucket}, key: "in box/{name}.txt" }, params: { note: "{{ event.url }}", name: "{{ event.name }}" } }
tasks:
  copy: { inputs: { NOTE: "{{ params.note }}" }, env: { NAME: "{{ params.name }}" }, run: 'echo "$NAME" | cat - "$NOTE" >> got' }`,
  );
  const name = 'a+b é $(touch hacked) {{ key }}';
  const object = await upload(bucket, `in box/${name}.txt`, 'hello\n');
  await upload(bucket, 'in box/deeper/other.txt', 'not for this trigger');
  await eventually(async () => expect(await runsOf(workspace, site)).toHaveLength(1), 1000);
  const [run = ''] = await runsOf(workspace, site);

  site.agent();
  await untilTraced(run, sweep);
  await succeeds(workspace.headwater('resume', run, '--fresh'));
  expect(workspace.lines('got')).toEqual([name, 'hello', name, 'hello']);

  // The same upload as an event that URL-encodes its key.
  const key = encodeURIComponent(object.object.key).replaceAll('%2F', '/').replaceAll('%20', '+');
  await deliver(site, { detail: { ...object, object: { ...object.object, key } } });
  await untilTraced((await runsOf(workspace, site)).find((id) => id !== run) ?? '');
  expect(workspace.lines('got').slice(4)).toEqual([name, 'hello']);
});

test('a sheet that the site cannot use, and an object that is gone, are told without notify', async ({
  site,
  workspace,
}) => {
  const bucket = await createBucket(site);
  site.agent();
  await push(
    workspace,
    site,
    `
params: { sheet: { type: path } }
tables: { samples: { from: "{{ params.sheet }}", key: sample } }
on: { s3: { bucket: ${bucket}, key: "{name}.csv" }, id: "sheet-{{ event.name }}", params: { sheet: "{{ event.url }}" } }
tasks: { align: { each: samples, run: "true" } }`,
  );
  const object = await upload(bucket, 'twice.csv', 'sample\nS1\nS1\n');
  await upload(bucket, 'no id.csv', 'sample\nS1\n');

  await untilHeard('^sheet-twice failed: .*S1');
  await untilHeard('was refused.*no id.csv.*"sheet-no id" cannot be a run\'s id');
  await deliver(site, { detail: { ...object, object: { ...object.object, key: 'gone.csv' } } });
  await untilHeard('was refused.*gone.csv" has been replaced or deleted');
});

test('a schedule starts one run for each time, even if two of its rules fire', async ({ site, workspace }) => {
  site.agent();
  await push(
    workspace,
    site,
    `
workdir: ${workspace.folder}
params: { cycle: { type: string } }
on: { cron: "0 6 29 feb sun", params: { cycle: "{{ event.time }}" } }
tasks: { model: { env: { CYCLE: "{{ params.cycle }}" }, run: 'echo "$CYCLE" >> cycles' } }`,
  );
  const schedules = (await rulesOf(site)).map((rule) => rule.ScheduleExpression);
  expect(schedules.sort()).toEqual(['cron(0 6 29 2 ? *)', 'cron(0 6 ? 2 1 *)']);
  await deliver(site, { time: '2004-02-29T06:00:17Z' });

  const runs = await runsOf(workspace, site);
  expect(runs).toEqual([expect.stringMatching(/-20040229-0600-/)]);
  await untilTraced(runs[0] ?? '');
  expect(workspace.lines('cycles')).toEqual(['2004-02-29T06:00:00Z']);
});

test('an event or a name starts a workflow with typed parameters, and its own end does not', async ({
  site,
  workspace,
}) => {
  site.agent();
  const yaml = `
workdir: ${workspace.folder}
params: { lanes: { type: integer }, lab: { type: string, default: none } }
on:
  - { event: { source: [${site.name}] }, id: "order-{{ event.order }}", params: { lanes: "{{ event.detail.lanes }}" } }
  - { event: { source: [headwater], detail: { site: [${site.name}] } }, params: { lanes: 0 } }
tasks: { note: { env: { LANES: "{{ params.lanes }}", LAB: "{{ params.lab }}" }, run: 'echo "$LAB $LANES" >> got' } }`;
  await push(workspace, site, yaml, '-p', 'lab=north');
  const details = [
    { order: 7, lanes: 4 },
    { order: 7, lanes: 4 },
    { order: 8, lanes: 'four' },
  ];
  const Entries = details.map((detail) => ({ Source: site.name, DetailType: 'ready', Detail: JSON.stringify(detail) }));
  await bus.send(new PutEventsCommand({ Entries }));

  await untilTraced('order-7');
  await untilHeard(`trigger of ${site.name} was refused.*the integer parameter lanes cannot be "four"`);
  await succeeds(workspace.headwater('run', site.name, '--id', 'order-9', '-p', 'lanes=02'));
  expect(workspace.lines('got')).toEqual(['north 4', 'north 2']);
  expect(await runsOf(workspace, site)).toEqual(['order-7', 'order-9']);
});

test('a push replaces rules and access, a refused one changes neither, and unpush removes both', async ({
  site,
  workspace,
}) => {
  const Bucket = `quiet-${site.name}`;
  await s3.send(new CreateBucketCommand({ Bucket }));
  const on = (key: string, more = '') =>
    `tasks: { a: { run: ls } }\non: [{ s3: { bucket: ${Bucket}, key: "${key}" } }${more}]`;
  const setUp = async () => ({ rules: await rulesOf(site), grants: await grantsOn(Bucket) });
  const first = await push(workspace, site, on('old/{name}', ', { cron: "@yearly" }'));
  expect(first.stderr).toContain(`The bucket ${Bucket} does not send its events to EventBridge`);
  expect(await rulesOf(site)).toHaveLength(2);

  await push(workspace, site, on('new/{name}/$.csv'));
  const second = await setUp();
  expect(second).toEqual({
    rules: [expect.objectContaining({ EventPattern: expect.stringContaining('.csv') })],
    grants: [
      {
        Effect: 'Allow',
        Action: ['s3:GetObject', 's3:GetObjectVersion'],
        Resource: [`arn:aws:s3:::${Bucket}/new/*/?.csv`],
      },
    ],
  });
  const listed = JSON.parse(await workspace.output('workflows', '--json'));
  expect(listed).toContainEqual(expect.objectContaining({ name: site.name, site: site.name }));

  workspace.write('flow.yaml', `name: ${site.name}\n${on('other/{name}', ', { event: { source: lims } }')}`);
  const refused = await workspace.headwater('push', 'flow.yaml', '--site', site.name);
  expect([refused.exitCode, refused.stderr]).toEqual([
    2,
    expect.stringMatching(/^flow.yaml:3:\d+: EventBridge refused/),
  ]);
  expect(await setUp()).toEqual(second);

  await succeeds(workspace.headwater('unpush', site.name));
  expect(await setUp()).toEqual({ rules: [], grants: [] });
  expect((await workspace.headwater('run', site.name)).stderr).toContain('no file or pushed workflow');
});

test('a trigger may name only the buckets that the construct allows', async ({ site, workspace }) => {
  workspace.write(
    'flow.yaml',
    `name: ${site.name}\ntasks: { a: { run: ls } }\non: { s3: { bucket: payroll, key: "{name}" } }`,
  );
  const { exitCode, stderr } = await workspace.headwater('push', 'flow.yaml', '--site', site.name);

  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('lets no trigger name the bucket payroll')]);
  expect([await rulesOf(site), await grantsOn('payroll')]).toEqual([[], []]);
});

test('whoever pushes has no right to grant access by hand', async () => {
  const { AWS_ACCESS_KEY_ID: accessKeyId = '', AWS_SECRET_ACCESS_KEY: secretAccessKey = '' } = operatorKeys;
  const credentials = { accessKeyId, secretAccessKey };
  const PolicyDocument = JSON.stringify({ Statement: [{ Effect: 'Allow', Action: '*', Resource: '*' }] });
  const grant = new PutRolePolicyCommand({ RoleName, PolicyName: 'all', PolicyDocument });
  await expect(new IAMClient({ credentials }).send(grant)).rejects.toThrow(/not authorized/);
});

/** Each test's workflow has its site's name. */
async function push(workspace: Workspace, site: Site, yaml: string, ...flags: string[]) {
  workspace.write('flow.yaml', `name: ${site.name}\n${yaml}`);
  const pushing = workspace.headwater('push', 'flow.yaml', '--site', site.name, ...flags);
  await succeeds(pushing);
  return pushing;
}

async function createBucket(site: Site): Promise<string> {
  const Bucket = `sequencer-${site.name}`;
  await s3.send(new CreateBucketCommand({ Bucket }));
  const NotificationConfiguration = { EventBridgeConfiguration: {} };
  await s3.send(new PutBucketNotificationConfigurationCommand({ Bucket, NotificationConfiguration }));
  return Bucket;
}

/** Gives the detail of an event for it. */
async function upload(name: string, key: string, Body: string) {
  const { ETag = '' } = await s3.send(new PutObjectCommand({ Bucket: name, Key: key, Body }));
  return { bucket: { name }, object: { key, size: Body.length, etag: JSON.parse(ETag) } };
}

async function rulesOf(site: Site) {
  const NamePrefix = workflowPrefix(admin.deployment.stack, site.name);
  return (await bus.send(new ListRulesCommand({ NamePrefix }))).Rules ?? [];
}

/** Does what each of the workflow's rules does with an event, and waits until it has been handled. */
async function deliver(site: Site, fields: object): Promise<void> {
  const event = JSON.stringify({ id: 'id', time: '2027-01-02T03:04:05Z', source: 'aws', detail: {}, ...fields });
  for (const { Name } of await rulesOf(site)) {
    const [target] = (await bus.send(new ListTargetsByRuleCommand({ Rule: Name }))).Targets ?? [];
    const Payload = target?.InputTransformer?.InputTemplate?.replace('<aws.events.event.json>', () => event);
    const reply = await new LambdaClient().send(new InvokeCommand({ FunctionName: target?.Arn, Payload }));
    expect(reply.FunctionError, reply.Payload?.transformToString()).toBeUndefined();
  }
}

async function grantsOn(bucket: string) {
  const { PolicyNames = [] } = await iam.send(new ListRolePoliciesCommand({ RoleName }));
  const policies = await Promise.all(
    PolicyNames.map((PolicyName) => iam.send(new GetRolePolicyCommand({ RoleName, PolicyName }))),
  );
  const texts = policies.map(({ PolicyDocument = '' }) => decodeURIComponent(PolicyDocument));
  return texts.filter((text) => text.includes(`${bucket}/`)).flatMap((text) => JSON.parse(text).Statement);
}

async function runsOf(workspace: Workspace, site: Site): Promise<string[]> {
  const runs: { run: string; workflow: string }[] = JSON.parse(await workspace.output('ls', '--json'));
  return runs.flatMap(({ run, workflow }) => (workflow === site.name ? run : [])).sort();
}

/** The run's trace in S3, once it has its last row. */
async function untilTraced(run: string, meanwhile = async () => {}) {
  const read = async () =>
    parseTrace(Buffer.from((await getBytes(admin.bucket, `runs/${run}/trace.tsv`)) ?? []).toString());
  await eventually(async () => {
    await meanwhile();
    expect((await read()).at(-1)?.event).toBe('run.end');
  }, 1000);
  return read();
}
