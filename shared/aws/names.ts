import type { Deployment, Resources } from './deployment.ts';

export type Direction = 'orders' | 'reports';

/** Queues have fixed names, so that a stack's settings stay small however many sites it has. */
export function queueName(stack: string, site: string, direction: Direction): string {
  return `${stack}_${site}_${direction}.fifo`;
}

/** A FIFO queue can only have another one for its dead letters. */
export function siteDeadLetterName(stack: string): string {
  return `${stack}_dead-letters.fifo`;
}

export function queueUrl(deployment: Deployment<Resources>, site: string, direction: Direction): string {
  return new URL(queueName(deployment.stack, site, direction), deployment.DeadLetterQueue).href;
}

export function deadLetterUrls(deployment: Deployment<Resources>): string[] {
  const { stack, DeadLetterQueue } = deployment;
  return [DeadLetterQueue, new URL(siteDeadLetterName(stack), DeadLetterQueue).href];
}

export function siteOfQueue(arn: string): string {
  const site = arn.split('_').at(-2);
  if (!site) throw new Error(`${arn} is not a site's queue`);
  return site;
}

/** The folders of the bucket. Policies and expiry rules go by them. */
export const folders = {
  runs: 'runs/',
  commits: 'commits/',
  snapshots: 'snapshots/',
  workflows: 'workflows/',
  siteNotes: (site: string) => `sites/${site}/`,
  /** All that lies below this one expires. */
  transit: 'transit/',
  requests: 'transit/requests/',
  replies: 'transit/replies/',
  site: (site: string, holds: Direction | 'answers') => `transit/sites/${site}/${holds}/`,
};

export const EVENT_SOURCE = 'headwater';
