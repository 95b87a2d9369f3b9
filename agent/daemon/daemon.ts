import { mkdirSync, realpathSync } from 'node:fs';
import { chooseSite, DEFAULT_STACK } from '../../shared/aws/deployment.ts';
import { describeError } from '../../shared/aws/errors.ts';
import { openDeployment } from '../../shared/aws/stacks.ts';
import { contend, type Lease } from '../../shared/files/lease.ts';
import { Refusal } from '../../shared/refusal.ts';
import { errorMessage } from '../errors.ts';
import { requireScheduler } from '../executors/cluster/installed.ts';
import type { SiteConfig } from '../site/config.ts';
import { type Duty, serve, serveOnce } from './duty.ts';
import { homeOf } from './home.ts';
import { openLink } from './link.ts';
import { backOff, rest } from './listen.ts';
import { declareRoot } from './roots.ts';

export interface DaemonOptions {
  site?: string;
  root: string;
  config: SiteConfig;
  cores?: number;
  once?: true;
}

const LEASE_POLL_MS = 1000;

/** Serves a site until it is told to stop, standing by whenever another agent has the lease. */
export async function runDaemon(stack = DEFAULT_STACK, options: DaemonOptions): Promise<void> {
  const { config } = options;
  if (config.executor !== 'local') requireScheduler(config.executor);
  const root = openRoot(options.root);
  const stop = stopSignal();
  const connect = async () => {
    const deployment = await openDeployment(stack);
    const site = chooseSite(deployment, options.site);
    const link = openLink(deployment, site, tell);
    return { site, link, elsewhere: await declareRoot(link, site, root) };
  };
  const connection = await (options.once ? connect() : persist(connect, stop));
  if (!connection) return;
  const { spool, lease: leaseFolder } = homeOf(root, connection.site);

  do {
    const lease = await awaitLease(leaseFolder, options.once === true, stop);
    if (!lease) return;
    if (!options.once)
      tell(`Serving ${connection.site} of ${stack} from ${root}, with the ${config.executor} executor.`);
    const duty = { ...connection, root, spool, config, cores: options.cores, warn: tell };
    await whileHolding(lease, duty, options.once ? serveOnce : serve, stop);
  } while (!options.once && !stop.aborted);
  if (!options.once) tell('Stopped. Jobs go on, and the next agent adopts them.');
}

function tell(message: string): void {
  console.error(`${new Date().toISOString()} ${message}`);
}

function openRoot(folder: string): string {
  try {
    mkdirSync(folder, { recursive: true });
    return realpathSync(folder);
  } catch (error) {
    throw new Refusal({ place: '--root', cause: errorMessage(error), remedy: 'Name a folder that you can write to.' });
  }
}

/** The first signal asks for a clean stop. A second one finds no handler and ends the process, which is safe too. */
function stopSignal(): AbortSignal {
  const controller = new AbortController();
  const names = ['SIGINT', 'SIGTERM'];
  const onSignal = () => {
    for (const name of names) process.off(name, onSignal);
    controller.abort();
  };
  for (const name of names) process.on(name, onSignal);
  return controller.signal;
}

/** A host may start its agent before its network is up. */
async function persist<Value>(work: () => Promise<Value>, stop: AbortSignal): Promise<Value | undefined> {
  for (let failures = 1; !stop.aborted; failures += 1) {
    try {
      return await work();
    } catch (error) {
      if (error instanceof Refusal) throw error;
      tell(`${describeError(error)}. Trying again.`);
      await backOff(failures, stop);
    }
  }
}

/** A single round does not stand by for a live agent, but does wait to learn whether a holder is one. */
async function awaitLease(folder: string, isOnce: boolean, stop: AbortSignal): Promise<Lease | undefined> {
  const tryToTake = contend(folder);
  let said = '';
  for (; !stop.aborted; await rest(LEASE_POLL_MS, stop)) {
    let news: string;
    try {
      const outcome = tryToTake();
      if ('release' in outcome) return outcome;
      news = `Standing by: process ${outcome.holder.pid} on ${outcome.holder.host} serves this site.`;
      if (isOnce && outcome.isAlive) return void tell(news.replace('Standing by', 'Nothing to do'));
    } catch (error) {
      if (isOnce) throw error;
      news = `Cannot take the lease: ${errorMessage(error)}. Trying again.`;
    }
    if (news !== said && !isOnce) tell(news);
    said = news;
  }
}

async function whileHolding(lease: Lease, duty: Omit<Duty, 'mayAct'>, work: typeof serve, stop: AbortSignal) {
  const deposed = new AbortController();
  const mayAct = () => {
    try {
      if (!lease.seemsHeld()) deposed.abort();
      return !deposed.signal.aborted;
    } catch {
      // The filesystem could not say, and may yet.
      return false;
    }
  };
  const watch = setInterval(mayAct, LEASE_POLL_MS);
  try {
    await work({ ...duty, mayAct }, AbortSignal.any([stop, deposed.signal]));
    if (deposed.signal.aborted) tell('Another agent has taken over.');
  } finally {
    clearInterval(watch);
    lease.release();
  }
}
