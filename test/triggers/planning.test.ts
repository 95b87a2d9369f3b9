import { CronExpressionParser } from 'cron-parser';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { rulesOf } from '../../shared/aws/triggers/rule-plan.ts';
import { checkTriggers } from '../../shared/triggers/check.ts';
import { schedulesOf } from '../../shared/triggers/cron.ts';
import { matchKey, parseKeyPattern, spellingsOf } from '../../shared/triggers/key-pattern.ts';
import { announced, type Occasion, scheduled, uploaded } from '../../shared/triggers/occasion.ts';
import { MAX_DELIVERED_BYTES, planStart } from '../../shared/triggers/start.ts';
import { compile } from '../../shared/workflow/compile.ts';
import { parseYaml } from '../../shared/workflow/yaml.ts';

const PARAMS = 'params: { sheet: { type: path, default: a.csv }, depth: { type: integer, default: 1 } }';

function workflowOn(trigger: string) {
  return compile(parseYaml(`${PARAMS}\ntasks: { a: { run: ls } }\non: ${trigger}`, 'flow.yaml'), 'flow', () => '');
}

describe('a schedule', () => {
  test.each([
    ['0 0,6,12,18 * * *', ['cron(0 0,6,12,18 * * ? *)']],
    ['* * * * *', ['cron(* * * * ? *)']],
    ['*/20 9-17 * * 1-5', ['cron(0,20,40 9-17 ? * 2-6 *)']],
    ['30  06 * * Mon-FRI', ['cron(30 6 ? * 2-6 *)']],
    ['0 0 * * 0', ['cron(0 0 ? * 1 *)']],
    ['0 0 * * 7', ['cron(0 0 ? * 1 *)']],
    ['0 0 ? * 5-7', ['cron(0 0 ? * 1,6-7 *)']],
    ['0 0 */10 jul,Dec *', ['cron(0 0 1,11,21,31 7,12 ? *)']],
    ['0 0 29 2 *', ['cron(0 0 29 2 ? *)']],
    ['0 4 1,15 * wed', ['cron(0 4 1,15 * ? *)', 'cron(0 4 ? * 4 *)']],
    ['@weekly', ['cron(0 0 ? * 1 *)']],
  ])('%s is %j to EventBridge', (expression, schedules) => {
    expect(schedulesOf(expression)).toEqual(schedules);
  });

  test('any choice of values fits the 256 characters of a rule, and means the same times', () => {
    const some = (least: number, count: number) =>
      fc.subarray(
        Array.from({ length: count }, (_, index) => least + index),
        { minLength: 1 },
      );
    const valuesOf = (text: string) => {
      const { minute, hour, dayOfMonth, month } = CronExpressionParser.parse(text).fields;
      return [minute, hour, dayOfMonth, month].map(({ values }) => values);
    };
    const property = fc.property(fc.tuple(some(0, 60), some(0, 24), some(1, 28), some(1, 12)), (fields) => {
      const [schedule = ''] = schedulesOf(`${fields.join(' ')} *`);
      expect(schedule.length).toBeLessThanOrEqual(256);
      expect(valuesOf(schedule.slice('cron('.length, -' *)'.length))).toEqual(valuesOf(`${fields.join(' ')} *`));
    });
    fc.assert(property, { seed: 1, numRuns: 50 });
  });
});

describe('a key', () => {
  test.each([
    ['runs/{flowcell}/Sheet.csv', 'runs/A 1+é/Sheet.csv', { flowcell: 'A 1+é' }],
    ['runs/{flowcell}/Sheet.csv', 'runs/A/old/Sheet.csv', undefined],
    ['runs/{flowcell}/Sheet.csv', 'runs//Sheet.csv', undefined],
    ['runs/{flowcell}/Sheet.csv', 'runs/A/SheetXcsv', undefined],
    ['runs/{flowcell}/Sheet.csv', 'runs/A/Sheet.csv.tmp', undefined],
    ['{day}_{rest}.csv', '0102_a_b.csv.csv', { day: '0102', rest: 'a_b.csv' }],
    ['{a}/{a}.csv', 'x/y.csv', undefined],
    ['in/*/{name}', 'in/x/y', { name: 'y' }],
    ['ready', 'ready', {}],
    ['ready', 'ready2', undefined],
    ['{a}_{b}_{c}_{d}_{e}_{f}x', '_'.repeat(1024), undefined],
  ])('%s finds in %s: %j', (pattern, key, parts) => {
    const found = matchKey(parseKeyPattern(pattern), key);
    expect(found && Object.fromEntries(found)).toEqual(parts);
  });

  test('may come in an event as it is, or URL-encoded in either way', () => {
    expect(spellingsOf('a+b%2B%C3%A9')).toEqual(['a+b%2B%C3%A9', 'a+b+é', 'a b+é']);
    expect(spellingsOf('100%+')).toEqual(['100%+']);
  });

  test.each([
    ['runs/{flowcell}/Sheet.csv', { key: [{ suffix: '/Sheet.csv' }] }],
    ['runs/{flowcell}/Sample Sheet.csv', { key: [{ suffix: 'Sheet.csv' }] }],
    ['in/new runs/{name}', { key: [{ prefix: 'in/new' }] }],
    ['in/ready', { key: ['in/ready'] }],
    ['{name}', undefined],
  ])('%s has a rule that lets every spelling through', (key, object) => {
    const [rule] = rulesOf('S'.repeat(42), 'flow', { kind: 's3', bucket: 'lab', key });
    expect(JSON.parse(rule?.EventPattern ?? '').detail).toEqual({ bucket: { name: ['lab'] }, object });
    expect(rule?.Name).toMatch(/^[\w.-]{64}$/);
  });
});

test.each([
  ['{ cron: "0 12 * * ? *" }', 'on.0.cron: the schedule "0 12 * * ? *" does not have five fields'],
  ['{ cron: "0 24 * * *" }', 'is not possible'],
  ['{ cron: "0 0 31 4,6 *" }', 'is not possible'],
  ['{ cron: "H 0 * * *" }', 'has the field "H"'],
  ['{ cron: "0 0 */2 * 1" }', 'both its days to one cron, and either to another'],
  ['{ cron: "@daily", id: daily }', 'on.0.id: this id is always the same'],
  ['{ cron: "@daily", id: "a b{{ event.date }}" }', "on.0.id: this can never be a run's id"],
  ['{ cron: "@daily", id: "{{ event.dat }}" }', 'Change it to "date"'],
  ['{ cron: "@daily", params: { depth: many } }', 'on.0.params.depth: the integer parameter depth cannot be "many"'],
  ['{ s3: { bucket: "*", key: a } }', 'on.0.s3.bucket: "*" cannot name a bucket'],
  ['{ s3: { bucket: lab, key: "runs/{{ flowcell }}/a" } }', 'has a stray brace'],
  ['{ s3: { bucket: lab, key: "runs/**/a" } }', 'two varying parts in a row'],
  ['{ s3: { bucket: lab, key: "/runs/a" } }', 'does not start within the bucket'],
  ['{ s3: { bucket: lab, key: "runs/" } }', 'is a folder'],
  ['{ s3: { bucket: lab, key: "{url}" } }', 'which every upload already has'],
  ['{ s3: { bucket: lab, key: "in/{a}" }, id: "{{ event.key }}" }', "can never be a run's id"],
  ['{ event: {} }', 'this pattern is empty'],
])('the trigger %s is refused before it is pushed', (trigger, message) => {
  expect(() => checkTriggers(workflowOn(trigger))).toThrow(message);
});

describe('the run that an event asks for', () => {
  const event = { id: 'one', time: '2027-01-02T06:00:41Z', source: 'lims', 'detail-type': 'ready', detail: {} };
  const upload = { bucket: 'lab', key: 'A/my sheet.csv', size: 9, etag: 'e1', sequencer: '01' };
  const uploadWith = (changes: object) => uploaded(event, { ...upload, ...changes }, new Map([['cell', 'A']]));
  const UPLOAD = 's3: { bucket: lab, key: "{cell}/*.csv" }, params: { sheet: "{{ event.url }}" }';

  function plan(trigger: string, occasion: Occasion) {
    const workflow = workflowOn(`{ ${trigger} }`);
    const pushed = { workflow, digest: '', folder: '/flows', site: 'hpc', given: {}, who: '', pushedUs: 0 };
    const { start, ...planned } = planStart(pushed, workflow.triggers?.[0] ?? expect.fail(), 0, occasion);
    return { ...planned, ...start, params: start.definition.params };
  }

  test('counts from the scheduled minute, whenever in it the event was sent', () => {
    expect(plan('cron: "@hourly", id: "gfs-{{ event.date }}{{ event.hour }}"', scheduled(event))).toMatchObject({
      runId: 'gfs-2027010206',
      scheduledUs: Date.parse('2027-01-02T06:00:00Z') * 1000,
      params: { sheet: '/flows/a.csv', depth: '1' },
    });
  });

  test('with no id, is one for each upload, however often its event comes', () => {
    const ids = [{}, {}, { sequencer: '02' }].map((changes) => plan(UPLOAD, uploadWith(changes)).runId);
    expect(ids.map((id) => id === ids[0])).toEqual([true, true, false]);
  });

  test('tells the same content, uploaded again, from new content', () => {
    const contents = [{}, { sequencer: '02' }, { etag: 'e2' }].map(
      (changes) => plan(UPLOAD, uploadWith(changes)).trigger?.content,
    );
    expect(contents.map((content) => content === contents[0])).toEqual([true, true, false]);
  });

  test('gets a small object as a file, and a large one as its URL', () => {
    const trigger = `${UPLOAD}, id: "fc-{{ event.cell }}"`;
    expect(plan(trigger, uploadWith({}))).toMatchObject({
      delivery: 'fc-A.my_sheet.csv',
      params: { sheet: 'fc-A.my_sheet.csv' },
    });
    expect(plan(trigger, uploadWith({ size: MAX_DELIVERED_BYTES + 1 }))).toMatchObject({
      delivery: undefined,
      params: { sheet: 's3://lab/A/my sheet.csv' },
    });
  });

  test.each([
    ['depth: "{{ event.detail.lanes.1 }}"', { lanes: [1, 'x'] }, 'the integer parameter depth cannot be "x"'],
    ['depth: "{{ event.constructor }}"', {}, 'the event has no field "constructor"'],
    ['sheet: "/data/{{ event.cell }}/a.csv"', { cell: '../etc' }, 'could lead a path out of its folder'],
  ])('is refused if %s gets %j', (params, detail, message) => {
    const trigger = `event: { source: [lims] }, params: { ${params} }`;
    expect(() => plan(trigger, announced({ ...event, detail }))).toThrow(message);
  });
});
