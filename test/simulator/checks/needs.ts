import { MAKER, type NeedSpec, type TaskNeed, type TaskSpec } from '../users/spec.ts';
import type { Model } from './model.ts';

// The table of needs in the manual, evaluated from nothing each time that it is asked.

type Verdict = 'met' | 'waiting' | 'never';

export function verdictOn(model: Model, id: string): Verdict {
  return all(needsOf(model, id).map((need) => verdictOnNeed(model, id, need)));
}

/** The makings behind each of the node's needs that is met now. */
export function basisOf(model: Model, id: string): Map<string, string> {
  const leaves = needsOf(model, id).flatMap((need) => ('any' in need ? need.any : need));
  const isAlternative = (need: NeedSpec) => !needsOf(model, id).includes(need);
  const used = leaves.filter((need) => !isAlternative(need) || verdictOnNeed(model, id, need) === 'met');
  return new Map(
    used.filter((need) => 'task' in need).map((need) => [JSON.stringify(need), makingsBehind(model, id, need)]),
  );
}

export function makingsBehind(model: Model, id: string, need: TaskNeed): string {
  const members = membersOf(model, id, need);
  const isDeep = awaitsBroods(model, id, members, need);
  const describe = (member: string): string[] => [
    `${member}#${model.node(member).making?.stamp}`,
    ...(isDeep ? model.broodOf(member) : []).flatMap(describe),
  ];
  return members.flatMap(describe).sort().join(' ');
}

const ON_MAKER: TaskNeed = { task: MAKER, until: 'done' };

/** The same for two tasks that ask for the same things. */
export function needsTextOf(task: TaskSpec): string {
  return [...new Set(withImplied(task).map((need) => JSON.stringify(need)))].sort().join();
}

function needsOf(model: Model, id: string): NeedSpec[] {
  return withImplied(model.taskOf(id) as TaskSpec);
}

function withImplied({ needs, each }: TaskSpec): NeedSpec[] {
  return each === 'made' ? [...needs, ON_MAKER] : needs;
}

function verdictOnNeed(model: Model, id: string, need: NeedSpec): Verdict {
  if ('atSeconds' in need) return model.nowUs >= model.scheduledUs + need.atSeconds * 1e6 ? 'met' : 'waiting';
  if ('file' in need) return model.found.has(need.file) ? 'met' : 'waiting';
  if ('task' in need) {
    const members = membersOf(model, id, need);
    const isDeep = awaitsBroods(model, id, members, need);
    return all(members.map((member) => standing(model, member, need.until, isDeep)));
  }
  const verdicts = need.any.map((alternative) => verdictOnNeed(model, id, alternative));
  return verdicts.includes('met') ? 'met' : verdicts.includes('waiting') ? 'waiting' : 'never';
}

/** The join rule. Each table here has a key column of its own. */
function membersOf(model: Model, id: string, need: TaskNeed): string[] {
  const [own, other] = [model.taskOf(id) as TaskSpec, model.taskOf(need.task)];
  if (!other) return [];
  return own.each && own.each === other.each ? [other.name + id.slice(own.name.length)] : model.idsOf(other);
}

function standing(model: Model, id: string, until: TaskNeed['until'], isDeep: boolean): Verdict {
  const { status, signals } = model.node(id);
  const isOver = status !== 'pending' && status !== 'open';
  const isMet = {
    done: status === 'done',
    ended: isOver,
    started: signals.started || status === 'done',
    event: signals.event,
    meter: signals.meter,
  }[until];
  if (!isMet && status !== 'off') return isOver ? 'never' : 'waiting';
  return isDeep ? all(model.broodOf(id).map((child) => standing(model, child, until, true))) : 'met';
}

/** A task's dependants also wait for what it added, unless they are part of that themselves. */
function awaitsBroods(model: Model, asker: string, members: string[], { until }: TaskNeed): boolean {
  for (let adder = model.adderOf(asker); adder; adder = model.adderOf(adder)) if (members.includes(adder)) return false;
  return until === 'done' || until === 'ended';
}

function all(verdicts: Verdict[]): Verdict {
  return verdicts.includes('never') ? 'never' : verdicts.includes('waiting') ? 'waiting' : 'met';
}
