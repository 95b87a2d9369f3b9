import { hostname } from 'node:os';
import { describeError } from '../../shared/aws/errors.ts';
import type { ToSite } from '../../shared/protocol/orders.ts';
import type { Question } from '../../shared/protocol/questions.ts';
import type { Agent } from '../agent.ts';
import { answerQuestion } from '../answer.ts';
import { errorMessage } from '../errors.ts';
import type { SiteConfig } from '../site/config.ts';
import { startAgent } from '../start.ts';
import { type Link, LONG_POLL_SECONDS } from './link.ts';
import { listen, rest } from './listen.ts';

/** A site, as the holder of its lease serves it. */
export interface Duty {
  root: string;
  spool: string;
  config: SiteConfig;
  cores?: number;
  link: Link;
  /** The roots of runs that began under another one, by uid. */
  elsewhere: Map<string, string>;
  mayAct(): boolean;
  warn(message: string): void;
}

/** Each batch costs a message, a function call and a commit. While launches are waiting, none waits on this. */
const GATHER_MS = 500;
const HEARTBEAT_MS = 60_000;
/** Long enough for a report to bring its next order, even through a cold function. */
const LULL_SECONDS = 2;
/** So that one call a minute does not run into the next. */
const ONCE_LIMIT_MS = 45_000;

export async function serve(duty: Duty, signal: AbortSignal): Promise<void> {
  const agent = takeUp(duty);
  const listening = { ...duty, ...inbox(duty, agent), waitSeconds: LONG_POLL_SECONDS, onPoll: () => {} };
  await Promise.all([listen(listening, signal), keepBeating(duty, agent, signal)]);
  await agent.stop();
}

/** Does rounds until one brings no more orders. Throws if it never reached the queue. */
export async function serveOnce(duty: Duty, stop: AbortSignal): Promise<void> {
  const agent = takeUp(duty);
  const done = new AbortController();
  const limit = setTimeout(() => done.abort(), ONCE_LIMIT_MS);
  const signal = AbortSignal.any([stop, done.signal]);
  const seen = { polls: 0, messages: 0 };
  const onPoll = (count: number) => Object.assign(seen, { polls: seen.polls + 1, messages: seen.messages + count });
  const listener = listen({ ...duty, ...inbox(duty, agent), waitSeconds: 1, onPoll }, signal);
  for (let before = -1; before < seen.messages && !signal.aborted; ) {
    before = seen.messages;
    await agent.quiet();
    await rest(LULL_SECONDS * 1000, signal);
  }
  clearTimeout(limit);
  done.abort();
  await listener;
  if (seen.polls > 0) await beat(duty, agent);
  await agent.stop();
  if (seen.polls === 0 && !stop.aborted) throw new Error('Could not get orders. Jobs go on, and nothing is lost.');
}

function takeUp(duty: Duty): Agent {
  const agent = startAgent({ ...duty, gatherMs: GATHER_MS, send: duty.link.send });
  agent.serveSpooled();
  return agent;
}

function inbox(duty: Duty, agent: Agent) {
  const told = new Set<string>();
  const take = (message: ToSite): void => {
    if (message.kind === 'question') return void answer(duty, message);
    const { id, uid } = message.run;
    const root = duty.elsewhere.get(uid);
    if (!root) agent.deliver(message);
    else if (!told.has(uid)) duty.warn(`The run ${id} began under ${root}, and waits for an agent with that --root.`);
    if (root) told.add(uid);
  };
  return { take, onReturn: () => agent.doubt() };
}

async function answer({ root, spool, config, link, warn }: Duty, asked: { id: string; question: Question }) {
  const respond = async () => {
    const bounds = config.allow && (await (await import('../site/allow.ts')).questionBounds(config.allow, root));
    return { response: await answerQuestion(asked.question, { root, spool, bounds }) };
  };
  const reply = await respond().catch((error) => ({ fault: errorMessage(error) }));
  await link.answer(asked.id, reply).catch((error) => warn(`Cannot answer a question: ${describeError(error)}.`));
}

async function keepBeating(duty: Duty, agent: Agent, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) await Promise.all([beat(duty, agent), rest(HEARTBEAT_MS, signal)]);
}

async function beat({ link, config, mayAct, warn }: Duty, agent: Agent): Promise<void> {
  if (!mayAct()) return;
  const trouble = agent.trouble()?.slice(0, 1000);
  await link
    .send({ kind: 'heartbeat', host: hostname(), executor: config.executor, trouble })
    .catch((error) => warn(`Cannot send a heartbeat: ${describeError(error)}.`));
}
