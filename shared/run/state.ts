import type { Definition, RunOptions, Start } from '../protocol/commands.ts';
import type { FileStamp, FileSum, Look } from '../protocol/look.ts';
import type { Answer, Heard, Launch, RunRef } from '../protocol/orders.ts';
import type { Failure } from '../protocol/reports.ts';
import type { Graph, PlannedNeed, PlannedNode } from '../workflow/graph.ts';
import type { Need, Task } from '../workflow/workflow.ts';
import type { Lineage, NodeStatus, ReadSheets, Recipe, RunStatus } from './events.ts';
import type { Journal } from './journal.ts';

/** The fold of a run's log. Only `evolve` changes it, and only through `journal`. */
export interface RunState {
  readonly journal: Journal;
  facts: RunFacts;
  /** Scripts and lists by id, and the ids that the agent has been sent in this session. */
  readonly texts: Map<string, string>;
  sent: Set<string>;
  /** The reply to each accepted request. */
  readonly requests: Map<string, string>;
  /** What was added during the run, under the name of each of its tasks, in the order that it came. */
  additions: Map<string, Addition>;
  /** Nodes that the run once had, and may have again. */
  absent: Map<string, Progress>;
  /** The files of `file` needs: asked for, or seen to exist. */
  files: Map<string, 'watched' | 'found'>;
  net: Net;
}

export interface Addition {
  readonly by: string;
  readonly tasks: Task[];
}

/** Plain data, replaced whole. */
export interface RunFacts {
  readonly run: RunRef;
  readonly site: string;
  readonly definition: Definition;
  readonly options: RunOptions;
  readonly scheduledUs: number;
  readonly trigger?: Start['trigger'];
  readonly files?: Start['files'];
  readonly sheets: ReadSheets;
  readonly status: RunStatus;
  readonly attempt: number;
  readonly attemptSequence: number;
  readonly startedUs: number;
  readonly endedUs?: number;
  /** The last commit, and the time of its last event. */
  readonly sequence: number;
  readonly lastUs: number;
  readonly eventCount: number;
  readonly reachedUs: number;
  readonly orders: number;
  readonly heard: Heard;
  /** The agent that last said hello. */
  readonly agent?: { nonce: string; host: string };
  readonly look?: { look: Look & { id: number }; versions: Record<string, number> };
  /** Why nothing more is launched: a failure, or an operator's cancel or hold. */
  readonly halt?: string;
  readonly cancel?: string;
  readonly hold?: string;
  readonly refusal?: string;
}

/** The graph, wired for work that follows the edges it touches. All of it can be rebuilt from the nodes' progress. */
export interface Net {
  readonly graph: Graph;
  /** Each after all that it needs. */
  readonly nodes: Map<string, RunNode>;
  readonly gates: Map<PlannedNeed, Gate>;
  readonly counts: Record<NodeStatus, number>;
  /** The highest launch id or other stamp given so far. */
  lastStamp: number;
  /** Nodes whose launch the site holds, by its id, and the places that they take in each limit. */
  readonly open: Map<number, RunNode>;
  readonly taken: Map<string, number>;
  /** Nodes that only a limit, a hold or a halt keeps from a launch. */
  readonly queues: Map<string, Queue>;
  /** Nodes with a step to take that is not a launch. A decision leaves none. */
  readonly due: Set<RunNode>;
  /** Nodes with a past, of which it is not yet known whether it stands. */
  readonly unjudged: Set<RunNode>;
  /** Nodes that are to run again, once what their last try added has come to rest and been put away. */
  readonly retiring: Set<RunNode>;
  /** What waits for a time, by that time. */
  readonly timers: Map<number, Set<Gate | RunNode>>;
  readonly deadlines: Map<number, Set<RunNode>>;
  readonly fileGates: Map<string, Set<Gate>>;
  /** Files that a need names and the agent has not been asked to watch. */
  readonly unwatched: Set<string>;
  /** The `hw wait` calls that block, by launch id and ask. */
  readonly waits: Map<string, Wait>;
}

export interface Queue {
  readonly priority: number;
  readonly limits: readonly string[];
  readonly nodes: Set<RunNode>;
}

export interface RunNode {
  readonly planned: PlannedNode;
  progress: Progress;
  /** All of its needs. */
  readonly gate: Gate;
  /** The gates that count it. */
  feeds: Gate[];
  readonly adder: RunNode | undefined;
  /** What it added, which its dependants wait for too. */
  brood: { nodes: RunNode[]; done: Gate; ended: Gate } | undefined;
}

export type Verdict = 'met' | 'waiting' | 'never';

/** Counts how many of its members, nodes or other gates, are met and how many never can be. */
export interface Gate {
  /** None for the gate that gathers a node's or a wait's needs. */
  readonly need: PlannedNeed | undefined;
  size: number;
  met: number;
  never: number;
  readonly children: readonly Gate[];
  parents: Gate[];
  /** The node whose needs, or whose brood, this is. */
  owner: RunNode | undefined;
  /** It asks for its members' own ends, not their broods': an added task may need its adder. */
  readonly shallow: boolean;
}

export interface Wait {
  readonly node: RunNode;
  readonly launch: number;
  readonly ask: string;
  readonly gate: Gate;
}

/** All that the log says of one node. Plain data, replaced whole. */
export interface Progress {
  readonly status: NodeStatus;
  /** Its latest try's number, or 0. */
  readonly try: number;
  /** Failed tries that count against `retries`. */
  readonly failures: number;
  /** What its open or latest try stands on, and when done, its result. */
  readonly work?: Work;
  /** Only while the site holds its launch. */
  readonly open?: OpenTry;
  /** A result from before, until it is reused or dropped. */
  readonly earlier?: Work;
  readonly unjudged?: true;
  /** Both clear at each new try. */
  readonly started?: true;
  readonly signals?: Signals;
  readonly reused?: true;
  readonly rerunReason?: string;
  /** Why it was skipped or stopped. */
  readonly reason?: string;
  /** How its latest try failed. */
  readonly failure?: Failure;
  readonly retryUs?: number;
  /** Who holds it, and why. */
  readonly hold?: string;
  readonly late?: true;
}

export interface Work extends Lineage {
  /** Its `id` is the stamp that orders results: whatever has a higher one came later. */
  readonly recipe: Recipe;
  readonly workdir: string;
  readonly off?: true;
  readonly inputs?: Record<string, FileStamp>;
  readonly sums?: Record<string, FileSum>;
  /** An operator said that it is done. */
  readonly forced?: true;
  /** What it signalled and added, kept here while it is an earlier result. */
  readonly signals?: Signals;
  readonly added?: Task[][];
}

/** Arrays of pairs, since a signal may be called anything, `__proto__` too. */
export interface Signals {
  readonly events: readonly string[];
  readonly meters: readonly { name: string; value: number; peak: number }[];
  readonly labels: readonly { name: string; text: string }[];
}

export interface OpenTry {
  readonly launch: Launch;
  /** The last line of its status file that was accepted. 0 until it has started. */
  readonly line: number;
  readonly job?: string;
  readonly host?: string;
  /** The site's reason that it has not started. */
  readonly delay?: string;
  readonly recall?: 'withdraw' | 'kill';
  /** Who had it killed, and why. */
  readonly killer?: string;
  readonly waits?: readonly { ask: string; needs: Need[] }[];
  readonly answers?: readonly Answer[];
}
