import { resolve } from 'node:path';
import type { Command } from 'commander';
import { dump } from 'js-yaml';
import type { Check } from '../../agent/doctor/check.ts';
import { examineSite } from '../../agent/doctor/examine.ts';
import { jobEnvironment } from '../../agent/environment.ts';
import { defaultSiteConfig } from '../../agent/site/config.ts';
import { readSiteFile } from '../../agent/site/read.ts';
import type { ExecutorName } from '../../shared/protocol/orders.ts';
import { stackOf } from '../backend.ts';
import { printJson, printLines } from '../terminal/print.ts';
import { durationOption } from './duration.ts';

interface DoctorOptions {
  executor?: ExecutorName;
  config?: string;
  root: string;
  site?: string;
  wait: string;
  json?: boolean;
}

export async function doctor(options: DoctorOptions, command: Command): Promise<void> {
  const waitMs = durationOption('--wait', options.wait);
  const site = options.config ? await readSiteFile(options.config) : defaultSiteConfig;
  const executor = options.executor ?? (options.config ? site.executor : undefined);
  const stack = stackOf(command);
  if (executor !== 'local') process.stderr.write(`Checking. A test job may take up to ${options.wait}.\n`);

  const [cloud, local] = await Promise.all([
    stack ? import('../cloud/checks.ts').then(({ cloudChecks }) => cloudChecks(stack, options.site)) : [],
    examineSite({ site, executor, root: resolve(options.root), waitMs, environment: jobEnvironment(process.env) }),
  ]);
  const checks: Check[] = [...cloud, ...local.checks];
  const ok = checks.every((check) => check.ok);
  if (!ok) process.exitCode = 1;

  if (options.json) return printJson({ ok, checks, proposal: local.proposal });
  const proposal = dump(local.proposal, { skipInvalid: true }).trimEnd().split('\n');
  return printLines([...checks.flatMap(describe), '', '# Proposed values for the site file (--config)', ...proposal]);
}

function describe({ name, ok, detail, remedy }: Check): string[] {
  return ok ? [`ok      ${name}: ${detail}`] : [`FAILED  ${name}: ${detail}`, ...(remedy ? [`        ${remedy}`] : [])];
}
