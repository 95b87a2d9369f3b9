import { EVENT_SOURCE } from '../shared/aws/names.ts';
import type { Firing } from '../shared/aws/triggers/calls.ts';
import type { Registry } from '../shared/aws/triggers/registry.ts';
import { rulesOf } from '../shared/aws/triggers/rule-plan.ts';
import { Unreadable, type Uploads, uploadOf } from '../shared/aws/triggers/uploads.ts';
import { type Clock, sleep } from '../shared/clock.ts';
import { Refusal } from '../shared/refusal.ts';
import { newUid } from '../shared/run-id.ts';
import type { Advance } from '../shared/services/advance.ts';
import type { LogReader } from '../shared/services/ports.ts';
import type { BusEvent } from '../shared/triggers/fields.ts';
import { matchKey, parseKeyPattern, spellingsOf } from '../shared/triggers/key-pattern.ts';
import { announced, type Occasion, scheduled, uploaded } from '../shared/triggers/occasion.ts';
import { describeSource, type Pushed } from '../shared/triggers/pushed.ts';
import { planStart } from '../shared/triggers/start.ts';
import type { Trigger } from '../shared/workflow/workflow.ts';

export interface TriggerPorts {
  stack: string;
  registry: Pick<Registry, 'get'>;
  uploads: Uploads;
  log: Pick<LogReader, 'last'>;
  clock: Clock;
  advance: Advance;
  /** Refuses one that the stack has lost since the push. */
  checkSite(site: string): void;
  tell(subject: string, text: string): Promise<void>;
}

/** IAM takes some seconds to honour the access that a push has granted. */
const GRANT_DELAY_US = 30e6;

/** Starts the runs that an event asks for, and tells of those that are refused. If it throws, it is called again. */
export async function fire(ports: TriggerPorts, { workflow, rule, event }: Firing): Promise<void> {
  const { stack, clock } = ports;
  const tell = (what: string, why: string) =>
    ports.tell(`${stack}: a trigger of ${workflow} was refused`, `${workflow} was not started for ${what}:\n${why}`);
  const pushed = await ports.registry.get(workflow);
  const triggers = (pushed?.workflow.triggers ?? []).filter(({ source }) =>
    rulesOf(stack, workflow, source).some(({ Name }) => Name === rule),
  );
  if (!pushed || triggers.length === 0) {
    return tell(announced(event).description, `its trigger has been removed, with the rule ${rule}.`);
  }
  if (await isOwnNotice(ports, workflow, event)) return;

  const attempt = async (trigger: Trigger, twin: number): Promise<void> => {
    let occasion: Occasion | undefined;
    try {
      occasion = await occasionOf(ports, trigger.source, event);
      if (occasion) await start(ports, pushed, trigger, twin, occasion);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const isTooSoon = error instanceof Unreadable && clock.nowUs() < pushed.pushedUs + GRANT_DELAY_US;
      if (isTooSoon) return sleep(clock, 2000).then(() => attempt(trigger, twin));
      await tell(occasion?.description ?? `its ${describeSource(trigger.source)}`, error.message);
    }
  };
  for (const [twin, trigger] of triggers.entries()) await attempt(trigger, twin);
}

/** A workflow that starts when a run ends would otherwise start itself for ever. */
async function isOwnNotice({ stack, log }: TriggerPorts, workflow: string, { source, detail }: BusEvent) {
  const notice = detail as { stack?: unknown; run?: unknown } | undefined;
  if (source !== EVENT_SOURCE || notice?.stack !== stack || typeof notice.run !== 'string') return false;
  return (await log.last(notice.run))?.summary.workflow === workflow;
}

/** There is none for an upload whose key the trigger does not name. */
async function occasionOf({ uploads }: TriggerPorts, source: Trigger['source'], event: BusEvent) {
  if (source.kind !== 's3') return source.kind === 'cron' ? scheduled(event) : announced(event);
  const [pattern, written] = [parseKeyPattern(source.key), uploadOf(event)];
  const spellings = spellingsOf(written.key);
  let missing: Unreadable | undefined;
  for (const key of spellings) {
    const [parts, upload] = [matchKey(pattern, key), { ...written, key }];
    if (!parts) continue;
    if (spellings.length === 1 || (await uploads.exists(upload))) return uploaded(event, upload, parts);
    missing = new Unreadable(upload);
  }
  if (missing) throw missing;
}

async function start(ports: TriggerPorts, pushed: Pushed, trigger: Trigger, twin: number, occasion: Occasion) {
  ports.checkSite(pushed.site);
  const { runId, start, delivery } = planStart(pushed, trigger, twin, occasion);
  // A run that exists is not started again, and its object may be gone by now.
  const bytes =
    delivery && occasion.upload && !(await ports.log.last(runId)) && (await ports.uploads.read(occasion.upload));
  const files = bytes ? { [delivery]: Buffer.from(bytes).toString('base64') } : undefined;
  const request = { id: newUid(), who: 'trigger', command: { ...start, uid: newUid(), files } };
  const { reply } = await ports.advance(runId, { kind: 'request', request });
  if (reply?.kind !== 'refused' || reply.code === 'repeat') return;
  if (reply.code !== 'exists') throw new Refusal(reply.problems);
  throw new Refusal({
    cause: `there is already a run "${runId}", which was started for other content`,
    remedy: `That run is unchanged. To run this too, use "headwater run ${pushed.workflow.name} --id ID -p NAME=VALUE".`,
  });
}
