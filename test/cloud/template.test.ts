import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { App, Stack, Validations } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { Key } from 'aws-cdk-lib/aws-kms';
import { AwsSolutionsChecks } from 'cdk-nag';
import { execa } from 'execa';
import { afterAll, expect, test } from 'vitest';
import { Headwater } from '../../dist/cdk/index.js';
import { installPython } from '../emulators/install.ts';

const outdir = mkdtempSync(join(tmpdir(), 'headwater-template-'));
afterAll(() => rmSync(outdir, { recursive: true }));

const app = new App({ outdir });
new Headwater(new Stack(app, 'Lab'), 'Headwater', { sites: ['hpc', 'annex-2'] });
const keyed = new Stack(app, 'Keyed');
new Headwater(keyed, 'Pipelines', {
  sites: ['hpc'],
  encryptionKey: new Key(keyed, 'Key', { enableKeyRotation: true }),
});
Validations.of(app).addPlugins(new AwsSolutionsChecks(app));
// This throws if cdk-nag finds anything.
const assembly = app.synth();
const template = Template.fromJSON(assembly.getStackByName('Lab').template);

const resources = (type: string) => Object.entries(template.findResources(type));

/** Each action and resource, as text, that the policies with that in their id allow. */
function allowed(holder: string): string[] {
  const policies = [...resources('AWS::IAM::Policy'), ...resources('AWS::IAM::ManagedPolicy')];
  return policies
    .filter(([id]) => id.includes(holder))
    .flatMap(([, policy]) => policy.Properties.PolicyDocument.Statement)
    .flatMap(({ Action, Resource }) =>
      [Action].flat().flatMap((action) => [Resource].flat().map((each) => `${action} ${JSON.stringify(each)}`)),
    );
}

const actionsOn = (resource: string, holder = '') =>
  [...new Set(allowed(holder).flatMap((line) => (line.includes(resource) ? line.split(' ', 1) : [])))].sort();

test('cfn-lint accepts the templates', { timeout: 300_000 }, async () => {
  const bin = await installPython('cfn-lint-1.64.0', ['cfn-lint==1.64.0']);
  const files = assembly.stacks.map((stack) => stack.templateFullPath);
  // W3005: CDK makes each function depend on its role, which the function also names.
  const lint = await execa(join(bin, 'cfn-lint'), ['--ignore-checks=W3005', '--', ...files], { reject: false });
  expect([lint.stdout, lint.exitCode]).toEqual(['', 0]);
});

test('what holds data keeps its id, outlives the stack and can be recovered', () => {
  const [tables, buckets] = [resources('AWS::DynamoDB::Table'), resources('AWS::S3::Bucket')];
  expect([...tables, ...buckets].map(([id]) => id)).toMatchInlineSnapshot(`
    [
      "HeadwaterEventsA2ABB60A",
      "HeadwaterIndexAE1CD45C",
      "HeadwaterBucket43AFC6B1",
    ]
  `);
  for (const [, resource] of [...tables, ...buckets]) {
    expect(resource).toMatchObject({ DeletionPolicy: 'RetainExceptOnCreate', UpdateReplacePolicy: 'Retain' });
  }
  template.allResourcesProperties('AWS::DynamoDB::Table', {
    PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
  });
  template.allResourcesProperties('AWS::S3::Bucket', {
    VersioningConfiguration: { Status: 'Enabled' },
    PublicAccessBlockConfiguration: { BlockPublicAcls: true, BlockPublicPolicy: true, RestrictPublicBuckets: true },
  });
});

test('no one may update or delete an event, or delete an object', () => {
  expect(actionsOn('HeadwaterEvents')).toEqual(
    ['DescribeStream', 'GetRecords', 'GetShardIterator', 'PutItem', 'Query'].map((action) => `dynamodb:${action}`),
  );
  expect(actionsOn('HeadwaterBucket').filter((action) => /Delete|\*/.test(action))).toEqual([]);
  expect(actionsOn(' "*"')).toEqual(['dynamodb:ListStreams', 'events:ListRules', 'kms:Decrypt']);
});

test('only the push function grants anything, and only to a role that can do no more than read objects', () => {
  const [[boundary = ''] = []] = resources('AWS::IAM::ManagedPolicy').filter(([id]) => id.includes('TriggersBoundary'));
  const [[role = '', { Properties }] = []] = resources('AWS::IAM::Role').filter(([id]) => id.includes('UploadRole'));
  expect(Properties.PermissionsBoundary).toEqual({ Ref: boundary });
  expect(actionsOn('', boundary)).toEqual(['kms:Decrypt', 's3:GetObject', 's3:GetObjectVersion']);
  const grants = allowed('').filter((line) => line.startsWith('iam:'));
  expect(grants).toEqual([expect.stringContaining(role), expect.stringContaining(role)]);
  expect(allowed('pushRole')).toEqual(expect.arrayContaining(grants));
});

test("a site's policy names only the stack, its own queues and its own folders", () => {
  const lines = allowed('SitehpcPolicy');
  expect(lines.length).toBeGreaterThan(5);
  expect(lines.filter((line) => !/:stack\/Lab\/|Sitehpc(Orders|Reports)|\/sites\/hpc\//.test(line))).toEqual([]);
});

test('a reader can change nothing, and not even an operator can write to a queue or a table', () => {
  const reads = [
    'cloudformation:DescribeStacks',
    'dynamodb:Query',
    'lambda:InvokeFunction',
    's3:GetObject',
    's3:ListBucket',
  ];
  expect(actionsOn('', 'ReaderPolicy')).toEqual(reads);
  expect(allowed('ReaderPolicy').filter((line) => line.startsWith('lambda:'))).toEqual([
    expect.stringContaining('logsFunction'),
  ]);
  expect(actionsOn('', 'OperatorPolicy')).toEqual([...reads, 's3:PutObject']);
});

test('Lambda does not cut a long chain of reports and orders, and the functions cannot loop by themselves', () => {
  for (const Handler of ['report.handler', 'dispatch.handler']) {
    template.hasResourceProperties('AWS::Lambda::Function', { Handler, RecursiveLoop: 'Allow' });
  }
  expect(actionsOn('Reports', 'Role')).not.toContain('sqs:SendMessage');
  for (const reader of ['dispatchRole', 'compactRole']) {
    expect(actionsOn('HeadwaterEvents', reader)).not.toContain('dynamodb:PutItem');
  }
});

test('a record that keeps failing leaves its shard or queue as a dead letter', () => {
  const mappings = resources('AWS::Lambda::EventSourceMapping').map(([, mapping]) => mapping.Properties);
  const streams = mappings.filter((mapping) => mapping.StartingPosition);
  expect(streams).toHaveLength(2);
  for (const mapping of streams) {
    expect(mapping).toMatchObject({ StartingPosition: 'TRIM_HORIZON', MaximumRetryAttempts: 3 });
    expect(mapping.DestinationConfig.OnFailure.Destination).toBeDefined();
  }
  const siteQueues = resources('AWS::SQS::Queue').filter(([id]) => !id.includes('DeadLetters'));
  expect(siteQueues.map(([, queue]) => queue.Properties.RedrivePolicy.maxReceiveCount)).toEqual([6, 6, 6, 6]);
});

test('by default there is no public endpoint and no customer key, and one CloudWatch alarm', () => {
  const types = Object.values<{ Type: string }>(template.toJSON().Resources).map(({ Type }) => Type);
  expect(types.filter((type) => /Url|ApiGateway|KMS|Custom|Alarm/.test(type))).toEqual(['AWS::CloudWatch::Alarm']);
});

test('a name that cannot be part of a queue name is refused when the stack is built', () => {
  expect(() => new Headwater(new Stack(new App(), 'Lab'), 'Headwater', { sites: ['a_b'] })).toThrow(
    '"a_b" cannot name a site.\n  Use up to 24 lower-case letters, digits and hyphens, such as hpc-1.',
  );
});
