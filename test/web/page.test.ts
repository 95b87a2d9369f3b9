import { pathToFileURL } from 'node:url';
import type { Browser, Locator, Page } from 'playwright-core';
import { beforeAll, describe, expect } from 'vitest';
import { addressOf, chromiumPath, launchChromium } from '../../bench/page/browser.ts';
import { writeLargeRun } from '../../bench/page/large-run.ts';
import { inBothModes } from '../support/modes.ts';
import { available } from '../support/requires.ts';
import { awaitFile, eventually, test, type Workspace } from '../support/workspace.ts';

let browser: Browser;

/** Runs the steps on a page that must raise no error, break no rule of its policy and ask no other host. */
async function visit(address: string, steps: (page: Page) => Promise<void>): Promise<void> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const faults: string[] = [];
  page.setDefaultTimeout(120_000);
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => new URL(request.url()).host !== new URL(address).host && faults.push(request.url()));
  try {
    await page.goto(address);
    await steps(page);
    expect(faults).toEqual([]);
  } finally {
    await page.close();
  }
}

async function visitRun(workspace: Workspace, steps: (page: Page) => Promise<void>): Promise<void> {
  await visit(await addressOf(workspace.headwater('ui', workspace.id)), steps);
}

function shows(locator: Locator, text: string | RegExp): Promise<void> {
  return eventually(async () => expect((await locator.allInnerTexts()).join('\n')).toMatch(text), 100);
}

const rowOf = (page: Page, name: string) =>
  page.getByRole('row').filter({ has: page.getByRole('link', { name, exact: true }) });

async function confirm(page: Page, scope: Locator, verb: string, reason = '', flag?: string): Promise<void> {
  await scope.getByRole('button', { name: verb, exact: true }).click();
  if (flag) await page.getByLabel(flag).check();
  await page.getByLabel('Reason').fill(reason);
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

const MARKUP = '<img src=x onerror=alert(1)>';

describe.runIf(available('Chromium', chromiumPath !== undefined))('in a browser', () => {
  beforeAll(async () => {
    browser = await launchChromium();
    return () => browser.close();
  });

  inBothModes((test, mode) => {
    test('a node is killed, completed, held and released, and the run reloaded, rerun and drained', async ({
      workspace,
    }) => {
      workspace.write('mend.sh', 'false');
      workspace.workflow(`
        on_failure: continue
        tasks:
          stuck: { run: sleep 170 }
          after: { needs: [stuck], run: echo after >> ledger }
          broken: { script: mend.sh }
          keep_alive: { run: '${awaitFile('go')}' }
          last: { needs: [keep_alive], run: "true" }`);
      const running = workspace.run();
      await workspace.untilStatuses({ stuck: 'running', broken: 'failed', keep_alive: 'running' });

      await visitRun(workspace, async (page) => {
        const [panel, summary] = [page.getByRole('complementary'), page.locator('.summary')];
        const press = async (node: string, verb: string, flag?: string) => {
          await rowOf(page, node).getByRole('link').click();
          await shows(panel.getByRole('heading'), node);
          await confirm(page, panel, verb, '', flag);
        };
        if (mode === 'deployed') await shows(summary, /agent on .*, heard/);
        await press('after', 'Hold');
        await press('stuck', 'Kill');
        await press('stuck', 'Complete');
        await press('after', 'Release');
        await shows(rowOf(page, 'after'), 'done');

        workspace.write('mend.sh', 'true');
        await confirm(page, summary, 'Reload');
        await confirm(page, summary, 'Rerun failed');
        await shows(rowOf(page, 'broken'), 'done');
        await press('stuck', 'Rerun', 'Also redo');
        await shows(rowOf(page, 'after'), 'pending');
        await press('stuck', 'Kill');
        await confirm(page, summary, 'Cancel', '', 'Let what runs end');
      });
      workspace.write('go');

      expect((await running).exitCode).toBe(1);
      expect(await workspace.statuses()).toMatchObject({ keep_alive: 'done', last: 'skipped' });
      await workspace.output('report', workspace.id, '-o', 'report.html');
      expect([workspace.lines('ledger'), workspace.read('report.html')]).toEqual([
        ['after'],
        expect.stringContaining('keep_alive'),
      ]);
    });

    test('the page follows a live run, opens its failed node, reruns it and sees it finish', async ({ workspace }) => {
      workspace.workflow(`
        tasks:
          model:
            run: |
              hw meter hour 6; hw label phase spin-up; echo first line
              ${awaitFile('go')}
              echo second line; hw meter hour 12
              ${awaitFile('end')}
          plot:
            needs: ["model:hour >= 12", model]
            env: { COLOUR: teal }
            run: test -e mended || { echo no ink >&2; exit 3; }
          publish: { needs: [plot], run: "true" }`);
      const running = workspace.run();
      await workspace.untilStatuses({ model: 'running' });

      await visit(await addressOf(workspace.headwater('ui')), async (page) => {
        const panel = page.getByRole('complementary');
        await page.getByLabel('Find a run').fill(workspace.id);
        await shows(rowOf(page, workspace.id), 'running');
        await page.getByRole('link', { name: workspace.id }).click();
        await shows(panel, /hour\s+6 of 12\s+phase\s+spin-up/);

        await rowOf(page, 'publish').getByRole('link').click();
        await shows(panel, /Root causes?\s+model is running/);
        await rowOf(page, 'model').getByRole('link').click();
        await shows(page.getByRole('log'), 'first line');
        workspace.write('go');
        await shows(page.getByRole('log'), /^first line\nsecond line\n?$/);
        workspace.write('end');

        await shows(page.getByRole('status'), 'failed');
        expect((await running).exitCode).toBe(1);
        await rowOf(page, 'plot').getByRole('link').click();
        await shows(panel, /plot failed on try 1: exit code 3[\s\S]*test -e mended[\s\S]*COLOUR\s+teal/);
        await shows(page.getByRole('log'), 'no ink');

        workspace.write('mended');
        await confirm(page, panel, 'Rerun', 'bought ink');
        await shows(page.getByRole('status'), 'finished');
        await shows(rowOf(page, 'publish'), 'done');
        await shows(panel, /Try 1\s+failed[\s\S]*Try 2\s+done/);

        const trace = await page.request.get(new URL(await hrefOf(page, 'Trace'), page.url()).href);
        expect(await trace.text()).toMatch(/^timestamp\tlevel\t[\s\S]*\tbought ink[\s\S]*\trun\.end\t/);
      });
    });
  });

  test('the controls work by keyboard alone, and the slider shows the past', async ({ workspace }) => {
    workspace.workflow(`
      tasks:
        first: { run: '${awaitFile('go')}' }
        second: { needs: ["first:ready"], run: "true" }`);
    const running = workspace.run('-j', '2');
    await workspace.untilStatuses({ first: 'running' });

    await visitRun(workspace, async (page) => {
      const { keyboard } = page;
      const panel = page.getByRole('complementary');
      const tabTo = async (target: Locator) => {
        await target.waitFor();
        for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); presses++) {
          expect(presses).toBeLessThan(40);
          await keyboard.press('Tab');
        }
      };
      await rowOf(page, 'second').waitFor();
      await tabTo(page.getByRole('region', { name: 'Nodes' }));
      for (const key of ['ArrowDown', 'ArrowDown', 'ArrowUp', 'Enter']) await keyboard.press(key);
      await shows(panel, 'first is running');
      await tabTo(panel.getByRole('button', { name: 'Signal' }));
      await keyboard.press('Enter');
      await page.getByRole('dialog').waitFor();
      await keyboard.type('ready\n');
      await shows(rowOf(page, 'second'), 'done');
      await keyboard.press('Escape');
      await page.getByRole('link', { name: 'Close' }).waitFor({ state: 'detached' });
      expect(await page.evaluate(() => document.activeElement?.textContent)).toBe('first');

      await tabTo(page.getByRole('slider'));
      await keyboard.press('Home');
      await shows(page.locator('.slider'), 'run.begin');
      await shows(rowOf(page, 'second'), 'pending');
      expect(await page.getByRole('button', { name: 'Cancel' }).isDisabled()).toBe(true);
      await keyboard.press('ArrowRight');
      await shows(page.locator('.slider'), 'node.create first');
      await shows(rowOf(page, 'first'), 'ready');
      await keyboard.press('End');
      await shows(rowOf(page, 'first'), 'running');

      await confirm(page, page.locator('.summary'), 'Hold');
      await shows(page.getByRole('status'), 'held');
      await confirm(page, page.locator('.summary'), 'Cancel', 'enough');
      await shows(page.getByRole('status'), 'stopped');
    });
    expect((await running).exitCode).toBe(1);
    expect(await workspace.trace()).toContainEqual(
      expect.objectContaining({ event: 'operator.cancel', value: 'enough' }),
    );
  });

  test('markup and escapes in keys, labels and logs are text, on the page and in the report', async ({ workspace }) => {
    workspace.workflow(`
      tables: { sample: ["${MARKUP}", __proto__, "a#b&c=d?"] }
      on_failure: continue
      tasks:
        odd:
          each: sample
          run: |
            hw label note "$(printf '<b>bold</b> \\033[31mred')"
            printf '</pre><script>alert(2)</script> \\033]0;title\\007\\n' >&2
            exit 1`);
    await workspace.run();
    const label = '<b>bold</b> \\x1b[31mred';
    const line = '</pre><script>alert(2)</script> \\x1b]0;title\\x07';

    await visitRun(workspace, async (page) => {
      for (const key of [MARKUP, '__proto__', 'a#b&c=d?']) {
        await rowOf(page, `odd[${key}]`).getByRole('link').click();
        await shows(page.getByRole('complementary'), `odd[${key}] failed on try 1`);
      }
      await shows(page.getByRole('complementary'), label);
      await shows(page.getByRole('log'), line);
      for (const tab of ['Samples', 'Timeline']) {
        await page.getByRole('link', { name: tab }).click();
        await shows(page.getByRole('region', { name: tab }), MARKUP);
        expect(await page.locator('body img, body script').count()).toBe(0);
      }
    });

    const report = workspace.path(await workspace.output('report', workspace.id));
    await visit(pathToFileURL(report).href, async (page) => {
      const headings = await page.getByRole('heading', { level: 2 }).allInnerTexts();
      expect(headings).toEqual(['Failures', 'Tasks', 'Timeline', 'Resources', 'Signals']);
      for (const text of [`odd[${MARKUP}]`, 'exit code 1', label, line]) await shows(page.getByRole('main'), text);
      expect(await page.locator('img, script, link, a').count()).toBe(0);
    });
  });

  test('a long list holds only the rows in sight, and reaches its end', async ({ workspace }) => {
    await writeLargeRun(workspace.folder, workspace.id, 2000);
    await visitRun(workspace, async (page) => {
      const list = page.getByRole('region', { name: 'Nodes' });
      await rowOf(page, 'trim[1]').waitFor();
      await list.press('End');
      await rowOf(page, 'joint').waitFor();
      expect(await page.getByRole('row').count()).toBeLessThan(80);

      await page.locator('.box', { hasText: 'sort' }).click();
      await page.getByLabel('Find a node').fill('[49');
      await shows(page.locator('.toolbar'), '11 nodes');
      await shows(list, /sort\[49\][\s\S]*sort\[499\]/);
    });
    expect((await workspace.output('report', workspace.id, '-o', '-')).length).toBeLessThan(100_000);
  });
});

async function hrefOf(page: Page, name: string): Promise<string> {
  return (await page.getByRole('link', { name }).getAttribute('href')) ?? '';
}
