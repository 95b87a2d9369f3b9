import { type Problem, Refusal } from '../refusal.ts';

/** Where a deployment keeps things. The stack gives it to its handlers as a setting, and to all others as outputs. */
export interface Resources {
  TraceBucket: string;
  EventTable: string;
  IndexTable: string;
  /** A URL. The sites' queues lie beside it. */
  DeadLetterQueue: string;
  NoticeTopic: string;
  /** Joined by commas. */
  Sites: string;
}

export interface Outputs extends Resources {
  ControlFunction: string;
  LogsFunction: string;
  CompactFunction: string;
  PushFunction: string;
}

export type Deployment<Known extends Resources = Outputs> = Known & { stack: string };

export type HandlerSettings = Deployment<Resources> & { silentAfterSeconds: number };

export const DEFAULT_STACK = 'Headwater';

/** An output that tells the stack of Headwater's own app from that of a user's. */
export const APP_OUTPUT = 'ManagedBy';

export function sitesOf({ Sites }: Pick<Resources, 'Sites'>): string[] {
  return Sites.split(',');
}

/** The site of that name, or with no name, the only one. */
export function chooseSite(deployment: Deployment<Resources>, name: string | undefined): string {
  const sites = sitesOf(deployment);
  const chosen = name || (sites.length === 1 ? sites[0] : undefined);
  if (chosen && sites.includes(chosen)) return chosen;
  throw new Refusal({
    cause: `the stack ${deployment.stack} has ${name ? `no site ${JSON.stringify(name)}` : 'more than one site'}`,
    remedy: `Pass --site with one of: ${sites.join(', ')}. "headwater deploy --site NAME" adds a site.`,
  });
}

/** Neither name may hold `_`, and together they must fit the 80 characters of a queue's name. */
export function checkNames(stack: string, sites: string[]): void {
  const problems: Problem[] = sites
    .filter((site) => !/^[a-z0-9][a-z0-9-]{0,23}$/.test(site))
    .map((site) => ({
      cause: `${JSON.stringify(site)} cannot name a site`,
      remedy: 'Use up to 24 lower-case letters, digits and hyphens, such as hpc-1.',
    }));
  if (!/^[A-Za-z][A-Za-z0-9-]{0,41}$/.test(stack)) {
    problems.push({
      cause: `${JSON.stringify(stack)} cannot name a Headwater stack`,
      remedy: 'Use up to 42 letters, digits and hyphens, starting with a letter.',
    });
  }
  if (sites.length === 0) problems.push({ cause: 'a stack needs a site', remedy: 'Name at least one.' });
  if (problems.length > 0) throw new Refusal(problems);
}
