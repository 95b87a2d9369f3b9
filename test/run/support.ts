import type { Command, Definition, Reply, Request, Start } from '../../shared/protocol/commands.ts';
import type { FromSite, Report } from '../../shared/protocol/reports.ts';
import { type Decision, decide, type Input } from '../../shared/run/decide.ts';
import { applyCommit } from '../../shared/run/evolve.ts';
import type { RunState } from '../../shared/run/state.ts';
import { readSheet } from '../../shared/workflow/sheet.ts';
import { START_US, workflowOf } from '../workflow/support.ts';

type Said = Report extends infer Each ? (Each extends Report ? Omit<Each, 'launch' | 'atUs'> : never) : never;

const run = { id: 'demo', uid: 'uid' };

export function definitionOf(yaml: string): Definition {
  return { workflow: workflowOf(yaml), digest: yaml, params: {}, given: {} };
}

/** A run that has begun and whose agent has said hello. Each input is decided, and its commit folded in. */
export class GivenRun {
  #state: RunState | undefined;
  #requests = 0;

  constructor(yaml: string, start: Partial<Start> = {}) {
    this.command({ kind: 'start', uid: run.uid, site: 'site', definition: definitionOf(yaml), options: {}, ...start });
    this.#hear({ kind: 'hello', run, nonce: 'first', host: 'login' });
  }

  get state(): RunState {
    return this.#state as RunState;
  }

  statuses(): Record<string, string> {
    return Object.fromEntries([...this.state.net.nodes].map(([id, { progress }]) => [id, progress.status]));
  }

  command(command: Command, seen?: Request['seen']): Reply | undefined {
    return this.#take({ kind: 'request', request: { id: `${this.#requests++}`, who: 'operator', command, seen } })
      .reply;
  }

  /** Reports that the node's open launch has started, and then the rest. */
  starts(node: string, ...then: Said[]): Decision {
    return this.reports(node, { kind: 'started', line: 1, host: 'node', job: '1' }, ...then);
  }

  reports(node: string, ...said: Said[]): Decision {
    const launch = this.state.net.nodes.get(node)?.progress.open?.launch.id ?? 0;
    const { session, batch } = this.state.facts.heard;
    const reports = said.map((report) => ({ ...report, launch, atUs: START_US }));
    return this.#hear({ kind: 'batch', run, session, number: batch + 1, reports });
  }

  /** Answers the look that the run has asked for, with the text of each sheet by its path. */
  shows(texts: Record<string, string>): Decision {
    const { heard, look } = this.state.facts;
    const sheets = Object.entries(texts).map(([path, text]) => [path, readSheet(path, Buffer.from(text))]);
    const seen = { id: look?.look.id ?? 0, sheets: Object.fromEntries(sheets), files: {} };
    return this.#hear({ kind: 'batch', run, session: heard.session, number: heard.batch + 1, reports: [], seen });
  }

  #hear(message: FromSite): Decision {
    return this.#take({ kind: 'site', site: 'site', messages: [message] });
  }

  #take(input: Input): Decision {
    const decision = decide(this.#state, run.id, input, START_US);
    if (decision.commit) this.#state = applyCommit(this.#state, decision.commit);
    return decision;
  }
}
