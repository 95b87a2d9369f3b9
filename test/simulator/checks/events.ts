import type { RunEvent } from '../../../shared/run/events.ts';
import type { Disk } from '../site/disk.ts';
import { outputOf } from '../users/document.ts';
import { MAKER, MAX_RETRIES, type TaskSpec } from '../users/spec.ts';
import { WORKDIR, type World } from '../world/world.ts';
import type { Model } from './model.ts';
import { makingsBehind, needsTextOf, verdictOn } from './needs.ts';
import type { Witness } from './witness.ts';

/** All that is known just before an event. */
interface Scene {
  world: World;
  model: Model;
  witness: Witness;
  disk: Disk;
  /** The input's version before the latest resume. A later write may rightly go unseen. */
  inputVersion: number;
}

export type Check<Type> = (scene: Scene, event: EventOf<Type>) => void;
type EventOf<Type> = Extract<RunEvent, { type: Type }>;

function isTableCurrent(model: Model, witness: Witness): boolean {
  const rows = model.spec.tasks.some(({ each }) => each === 'made') && witness.tryOf(MAKER)?.rows;
  return !rows || JSON.stringify(rows) === JSON.stringify(model.sheets.made?.rows);
}

const checkLaunch: Check<'node.create'> = ({ world, model, witness }, { node: id }) => {
  const { status, isHeld, failures } = model.node(id);
  const task = model.taskOf(id) as TaskSpec;
  const name = () => id;
  world.expect(status === 'pending', '2: only a pending node is launched', name);
  world.expect(verdictOn(model, id) === 'met' && !task.isOff, '3: needs are met', name);
  world.expect(!isHeld && !Object.values(model.run).includes(true), '3: a hold or a stop keeps nodes back', name);
  world.expect(failures <= MAX_RETRIES, '3: retries run out', name);
  world.expect(
    task.each !== 'made' || isTableCurrent(model, witness),
    '10: a scatter runs over the latest table',
    name,
  );
};

const checkSignal: Check<'node.event' | 'node.meter' | 'node.label'> = ({ world, model, witness }, event) => {
  if (event.line === undefined) return;
  const value = 'set' in event ? (event.set ? 'set' : 'clear') : 'value' in event ? event.value : event.text;
  const heard = model.node(event.node).making?.heard ?? [];
  const said = witness.tryOf(event.node)?.signals[heard.length];
  heard.push(`${event.type.slice('node.'.length)} ${event.name} ${value}`);
  world.expect(said === heard.at(-1), '4: each signal is recorded once, in order', () => `${said}: ${heard}`);
};

const checkEnding: Check<'node.completed' | 'node.failed' | 'node.stopped'> = ({ world, model, witness }, event) => {
  const { status, making } = model.node(event.node);
  const real = witness.tryOf(event.node);
  const about = () => `${JSON.stringify(event)}, but really: ${real ? (real.end ?? 'it runs') : 'it never started'}`;
  const kind = event.type === 'node.failed' ? event.failure.kind : undefined;
  // An operator who counts the maker as done vouches for a table that may not be there.
  if (kind === 'output' && making?.isForced) return;
  world.expect(status === 'open' || kind === 'output', '4: a try ends once', about);
  if (event.type === 'node.stopped') {
    world.expect(making?.isKilled && (!real || real.end), '5: a stopped try was killed on request', about);
    return;
  }
  if (event.type === 'node.completed') world.expect(real?.end === 'succeeded', '6: only a success is done', about);
  else if (real?.end === 'crashed') return;
  else if (kind === 'lost') world.expect(false, '5: only a try whose wrapper was killed is lost', about);
  else world.expect(real?.end === 'failed', '6: only a failure fails', about);
  world.expect(making?.heard.length === real?.signals.length, '1: every signal reaches the log', about);
};

const checkReuse: Check<'node.reuse'> = ({ world, model, witness, disk, inputVersion }, { node: id }) => {
  const { result } = model.node(id);
  const task = model.taskOf(id) as TaskSpec;
  const expectSame = (what: string, was: unknown, now: unknown) =>
    world.expect(was === now, `10: a reused result has the same ${what}`, () => `${id}: was ${was}, now ${now}`);
  world.expect(result, '10: only a result that stands is reused', () => id);
  if (!result) return;
  expectSame('script', result.task.program, task.program);
  expectSame('values', JSON.stringify(result.env), JSON.stringify(model.envOf(id)));
  expectSame('needs', needsTextOf(result.task), needsTextOf(task));
  for (const [need, was] of result.basis) expectSame('upstream', was, makingsBehind(model, id, JSON.parse(need)));
  if (!task.program) return;
  const real = witness.tries.get(result.stamp);
  expectSame('input', true, !real || !task.hasInput || (real.inputVersion ?? 0) >= inputVersion);
  expectSame('output', true, disk.has(`${WORKDIR}/${outputOf(task.name, /\[(.*)]/.exec(id)?.[1] ?? '')}`));
};

const checkHalt: Check<'run.halt'> = ({ world, model }, { cause }) => {
  if (cause.endsWith(' failed')) return;
  const pending = model.ids().filter((id) => model.node(id).status === 'pending');
  // Only tasks that were added can make a cycle.
  const isReal = model.additions.length > 0 && pending.every((id) => verdictOn(model, id) === 'waiting');
  world.expect(isReal, '8: a deadlock is real', () => cause);
};

const checkEnd: Check<'run.end'> = ({ world, model, witness }, { status, refusal }) => {
  const running = [...witness.tries.values()].find(({ end }) => !end);
  world.expect(!running && model.offers.size === 0, '8: nothing runs on after the end', () => `${running?.node}`);
  const unfinished = model.ids().filter((id) => !['done', 'off'].includes(model.node(id).status));
  const isWhole = unfinished.length === 0 && isTableCurrent(model, witness);
  // The model cannot tell whether a table that was not read again would have been the same.
  const isRight =
    !refusal && (status === 'finished' ? isWhole : !isWhole || model.run.isCancelled || model.run.isHalted);
  world.expect(isRight, '8: a run has finished only if every node has', () => `${status}: ${refusal ?? unfinished}`);
  world.count(`ended ${status}`);
};

export const EVENT_CHECKS: { [Type in RunEvent['type']]?: (scene: Scene, event: EventOf<Type>) => void } = {
  'node.create': checkLaunch,
  'node.event': checkSignal,
  'node.meter': checkSignal,
  'node.label': checkSignal,
  'node.failed': checkEnding,
  'node.stopped': checkEnding,
  'node.reuse': checkReuse,
  'run.halt': checkHalt,
  'run.end': checkEnd,
  'node.completed': (scene, event) => {
    const { untried, node } = event;
    if (!untried) checkEnding(scene, event);
    else scene.world.expect(untried.forced || verdictOn(scene.model, node) === 'met', '3: needs are met', () => node);
  },
  'node.withdraw': ({ world, witness }, { node }) =>
    world.expect(!witness.tryOf(node), '2: a try that started is not offered again', () => node),
  'node.abort': ({ world, model }, { node, off, reason }) => {
    const isRight = off || model.run.isHalted || model.run.isCancelled || verdictOn(model, node) === 'never';
    world.expect(isRight, '6: a node is skipped only for a reason', () => `${node}: ${reason}`);
  },
  'site.found': ({ world, disk }, { paths }) =>
    world.expect(disk.has(`${WORKDIR}/${paths[0]}`), '3: a file that was found exists', () => `${paths}`),
};
