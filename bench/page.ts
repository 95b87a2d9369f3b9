import { statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import type { Browser, Page } from 'playwright-core';
import { formatCount } from '../shared/views/words.ts';
import { headwaterBin } from '../test/support/bin.ts';
import { type Bench, type CommandOptions, medianOf } from './harness.ts';
import { addressOf, chromiumPath, launchChromium } from './page/browser.ts';
import { writeLargeRun } from './page/large-run.ts';

const RUN = 'large';
const FRAMES = 240;
const PIXELS_PER_FRAME = 100;
/** Two frames at 60 Hz. */
const SMOOTH_MS = 34;

type Visit = Awaited<ReturnType<typeof visit>>;

/** A large run's page, each time from a server that has only just started, and its report. */
export async function page(bench: Bench): Promise<void> {
  if (!chromiumPath) return bench.note('Skipped: there is no chromium on the PATH.');
  const nodeCount = bench.quick ? 4000 : 100_000;
  const cwd = bench.folder();
  await writeLargeRun(cwd, RUN, nodeCount);
  const visits: Visit[] = [];
  const browser = await launchChromium();
  try {
    for (let round = 0; round < bench.repeats; round++) visits.push(await visit(browser, cwd));
  } finally {
    await browser.close();
  }

  const size = `${formatCount(nodeCount)} nodes`;
  const median = (figureOf: (one: Visit) => number) => medianOf(visits.map(figureOf));
  bench.report(
    `${size}: page usable, with its DAG and nodes`,
    median((one) => one.usableSeconds),
    's',
    { atMost: 2 },
  );
  bench.report(
    `${size}: first timeline, which reads the whole log`,
    median((one) => one.timelineSeconds),
    's',
  );
  for (const list of ['nodes', 'samples', 'timeline'] as const) {
    const slowMs = median((one) => one[list].slowMs);
    bench.report(`${size}: scrolling the ${list}, 95th percentile frame`, slowMs, 'ms', { atMost: SMOOTH_MS });
    bench.report(
      `${size}: scrolling the ${list}, frames that lack rows`,
      median((one) => one[list].blankPercent),
      '%',
    );
  }
  const { seconds } = await bench.headwater(['report', RUN, '-o', 'report.html'], { cwd });
  bench.report(`${size}: report written`, seconds, 's');
  bench.report(`${size}: report's size`, statSync(join(cwd, 'report.html')).size / 1024, 'KB');
}

/** How long a run's page takes to become usable, from a server that has only just started. */
export async function secondsToUsable(browser: Browser, runId: string, place: CommandOptions): Promise<number> {
  return withPage(browser, runId, place, async (_, usableSeconds) => usableSeconds);
}

function visit(browser: Browser, cwd: string) {
  return withPage(browser, RUN, { cwd }, async (tab, usableSeconds) => {
    const open = (title: string) =>
      secondsUntil(
        tab,
        () => tab.getByRole('link', { name: title }).click(),
        `[aria-label="${title}"] [aria-rowindex]`,
      );
    const nodes = await scroll(tab);
    await open('Samples');
    const samples = await scroll(tab);
    const timelineSeconds = await open('Timeline');
    return { usableSeconds, timelineSeconds, nodes, samples, timeline: await scroll(tab) };
  });
}

async function withPage<Result>(
  browser: Browser,
  runId: string,
  place: CommandOptions,
  use: (tab: Page, usableSeconds: number) => Promise<Result>,
): Promise<Result> {
  const tab = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const server = execa(process.execPath, [headwaterBin, 'ui', runId], { ...place, reject: false });
  try {
    const address = await addressOf(server);
    return await use(tab, await secondsUntil(tab, () => tab.goto(address), '.box', '[aria-rowindex]'));
  } finally {
    await tab.close();
    server.kill();
    await server;
  }
}

async function secondsUntil(tab: Page, act: () => Promise<unknown>, ...selectors: string[]): Promise<number> {
  const startMs = performance.now();
  await act();
  await tab.waitForFunction((all) => all.every((selector) => document.querySelector(selector)), selectors);
  return (performance.now() - startMs) / 1000;
}

/** Scrolls the list a little in each frame, about as fast as a flick of the wheel does. */
async function scroll(tab: Page): Promise<{ slowMs: number; blankPercent: number }> {
  const frames = await tab.locator('.list').evaluate(
    async (list, { count, pixels }) => {
      const { left, bottom } = list.getBoundingClientRect();
      const seen = [];
      let lastMs = await new Promise<number>(requestAnimationFrame);
      for (let frame = 0; frame < count; frame++) {
        list.scrollTop += pixels;
        const nowMs = await new Promise<number>(requestAnimationFrame);
        const row = document.elementFromPoint(left + 40, bottom - 20)?.closest('[aria-rowindex]');
        seen.push({ ms: nowMs - lastMs, isBlank: !row });
        lastMs = nowMs;
      }
      return seen;
    },
    { count: FRAMES, pixels: PIXELS_PER_FRAME },
  );
  const times = frames.map(({ ms }) => ms).sort((one, other) => one - other);
  return {
    slowMs: times[Math.floor(FRAMES * 0.95)] ?? Number.NaN,
    blankPercent: (100 * frames.filter(({ isBlank }) => isBlank).length) / FRAMES,
  };
}
