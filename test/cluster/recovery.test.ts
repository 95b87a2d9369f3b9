import { describe, test } from 'vitest';
import { awaitFile } from '../support/workspace.ts';
import { onEachScheduler } from './each-scheduler.ts';
import { installForOrdinaryUser, LoginNode, until } from './login-node.ts';

installForOrdinaryUser();

const MARK = 'echo "$HEADWATER_NODE" >>ran';

describe.concurrent('recovery', () => {
  onEachScheduler((scheduler) => {
    const { executor } = scheduler;

    test("a killed agent's queued, running and ended jobs are adopted with no new submit", async (context) => {
      const node = new LoginNode(scheduler, context);
      const tasks = {
        queued: { run: MARK, options: [executor === 'sge' ? '-h' : '--hold'] },
        running: { run: `${MARK}; ${awaitFile('second')}` },
        ending: { run: `${MARK}; ${awaitFile('first')}` },
      };
      const run = node.run({ tasks });
      const queued = await node.jobAt('node.submit', 'queued');
      await node.jobAt('node.running', 'running');
      await node.jobAt('node.running', 'ending');
      run.kill('SIGKILL');
      await run;
      node.write('first', '');
      await until(async () => (await node.execute('grep', '-rqP', '^\\x1eexit\\t', '.headwater/spool')).exitCode === 0);

      const resumedAt = new Date().toISOString();
      const listings = node.callsOf(node.commands.list).length;
      const resume = node.headwater('resume', 'r');
      await until(() => node.callsOf(node.commands.list).length > listings + 3);
      node.write('second', '');
      await (executor === 'sge'
        ? node.execute('qrls', queued.replace(/\..*/, ''))
        : node.execute('scontrol', 'release', queued));

      const { expect } = context;
      const { exitCode, all } = await resume;
      expect(exitCode, all).toBe(0);
      expect(node.lines('ran').toSorted()).toEqual(['ending', 'queued', 'running']);
      expect(node.callsOf(node.commands.submit)).toHaveLength(2);
      const ended = node.rows('node.completed').find((row) => row.node_id === 'ending');
      expect(Date.parse(ended?.observed_at ?? '')).toBeLessThanOrEqual(Date.parse(resumedAt));
    });

    test('a submit that fails after queueing, and listings that fail in every way, repeat nothing', async (context) => {
      const node = new LoginNode(scheduler, context, { command_timeout: '4s', poll_min: '200ms', poll_max: '500ms' });
      node.intercept(
        node.commands.submit,
        'echo "Maintenance on 12 March"; real "$@" >/dev/null; echo timed out >&2; exit 1',
      );
      const faults = ['2) exit 1', '3) sleep 300', '4) real "$@" | head -c -9', '5) exit 0', '*) real "$@"'];
      node.intercept(node.commands.list, `case $(wc -l <"$0.calls") in ${faults.join(';; ')};; esac`);
      const run = node.run({ tasks: { a: { run: `${MARK}; ${awaitFile('go')}` }, b: { needs: ['a'], run: MARK } } });
      await until(() => node.callsOf(node.commands.list).length > 8);
      node.write('go', '');

      const { exitCode, all } = await run;
      context.expect(exitCode, all).toBe(0);
      context.expect(all).toContain('The scheduler cannot be reached');
      context.expect(node.lines('ran')).toEqual(['a', 'b']);
      context.expect(node.callsOf(node.commands.submit)).toHaveLength(2);
    });

    test('a job that is queued twice runs its command once', async (context) => {
      const node = new LoginNode(scheduler, context);
      node.intercept(node.commands.submit, 'real "$@" >/dev/null; real "$@"');
      const { exitCode, all } = await node.run({ tasks: { a: { each: ['x', 'y'], run: `${MARK}; sleep 2` } } });

      context.expect(exitCode, all).toBe(0);
      context.expect(node.lines('ran').toSorted()).toEqual(['a[x]', 'a[y]']);
    });
  });
});
