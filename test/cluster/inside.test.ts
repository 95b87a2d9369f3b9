import { existsSync } from 'node:fs';
import { execaSync } from 'execa';
import { describe, test } from 'vitest';
import { available } from '../support/requires.ts';
import { onEachScheduler } from './each-scheduler.ts';
import { installForOrdinaryUser, LoginNode } from './login-node.ts';

installForOrdinaryUser();

const AWKWARD = [
  'a "b" \'c\'; d',
  '$(touch hacked) `touch hacked` $HOME',
  'one\n#$ -q x\n#SBATCH -p x\n',
  '1,2\t\\n é%s',
  '-n',
];

/** A PATH with every program of /usr/bin but Node. */
const WITHOUT_NODE = 'mkdir bin; ln -s /usr/bin/* bin; rm -f bin/node*';

/** The smallest image: a folder that borrows the host's programs. */
const MAKE_IMAGE =
  'mkdir -p image/{usr,etc,tmp,proc,dev,sys,home,var/tmp}; cd image; ln -s usr/{bin,lib,lib64} .; touch etc/{passwd,group} marker';

const hasModules = available('environment-modules', existsSync('/etc/profile.d/modules.sh'));
const hasApptainer = available('Apptainer', !execaSync('apptainer', ['--version'], { reject: false }).failed);

describe.concurrent('inside a job', () => {
  onEachScheduler((scheduler) => {
    const { executor } = scheduler;

    test('values arrive byte for byte, and the scheduler sees no value or credential', async (context) => {
      const node = new LoginNode(scheduler, context);
      Object.assign(node.env, { AWS_SECRET_ACCESS_KEY: 'dummy-secret', INHERITED: 'a,b\nprivate' });
      node.intercept(node.commands.submit, 'env >>submit.env; real "$@"');
      const cells = AWKWARD.map((value, key) => `${key},"${value.replaceAll('"', '""')}",nowhere\n`);
      node.write('sheet.csv', `id,value,PATH\n${cells.join('')}`);
      const record = executor === 'sge' ? 'qstat -j $JOB_ID' : 'scontrol show job $SLURM_JOB_ID';
      const tasks = {
        '1st': {
          each: 'rows',
          env: { V: '{{ row.value }}', K: '{{ key }}' },
          run: 'printf %s "$V" >"$K.txt"\n#$ -zz\n',
        },
        wide: { cpus: 2, memory: '2G', run: `env >job.env; ${record} >record; echo "$HEADWATER_CPUS $(id -u)" >facts` },
      };
      const { exitCode, all } = await node.run({ tables: { rows: { from: 'sheet.csv', key: 'id' } }, tasks });

      const { expect } = context;
      expect(exitCode, all).toBe(0);
      expect(AWKWARD.map((_, key) => node.read(`${key}.txt`))).toEqual(AWKWARD);
      expect(existsSync(`${node.folder}/hacked`)).toBe(false);
      expect(node.read('facts')).toMatch(/^2 [1-9]/);
      expect(node.read('job.env')).toContain('INHERITED=a,b\nprivate\n');
      expect(node.read('record')).toMatch(
        executor === 'sge' ? /h_vmem=1G[\s\S]*smp range: 2/ : /NumCPUs=2[\s\S]*mem=2G/,
      );
      expect(node.read('record')).not.toContain('private');
      expect(node.read('job.env') + node.read('submit.env')).not.toContain('dummy-secret');
    });

    test('signals, hw add and hw wait need no Node, and work with room for one job', async (context) => {
      const node = new LoginNode(scheduler, context, { max_jobs: 1, setup: 'PATH=$TOOLS/bin' });
      await node.execute('bash', '-c', `cd; ${WITHOUT_NODE}`);
      node.write('more.yaml', 'tasks:\n  added:\n    run: echo added >>ran\n');
      const model = [
        'if command -v node; then exit 1; fi',
        'hw label stage spinning up',
        'hw event ready',
        'for hour in 6 12 18; do hw meter hour $hour; done',
        'hw add more.yaml',
        'hw wait added post',
        'echo model >>ran',
      ].join('\n');
      const post = { needs: ['model:ready', 'model:hour >= 12'], run: 'echo post >>ran' };
      const { exitCode, all } = await node.run({ tasks: { model: { run: model }, post } });

      context.expect(exitCode, all).toBe(0);
      context
        .expect([node.lines('ran').slice(0, 2).toSorted(), node.lines('ran')[2]])
        .toEqual([['added', 'post'], 'model']);
      context.expect(node.rows('node.label')).toMatchObject([{ name: 'stage', value: 'spinning up' }]);
    });

    test.runIf(hasModules)('modules load after the set-up script, and a missing one fails', async (context) => {
      const node = new LoginNode(scheduler, context, {
        setup: 'source /etc/profile.d/modules.sh; module use "$TOOLS/modules"',
      });
      await node.execute(
        'bash',
        '-c',
        'mkdir -p ~/modules/tool; printf "#%%Module\\nsetenv TOOL 1.2\\n" >~/modules/tool/1.2',
      );
      const tasks = {
        good: { modules: ['tool/1.2'], run: 'echo "$TOOL" >tool' },
        bad: { modules: ['none'], run: 'true' },
      };
      const { all } = await node.run({ tasks }, '--keep-going');

      context.expect(node.read('tool'), all).toBe('1.2\n');
      context
        .expect(node.rows('node.failed'))
        .toMatchObject([{ node_id: 'bad', error: 'its modules could not be loaded' }]);
    });

    test.runIf(hasApptainer)('a task runs in its container, with its values, outputs and hw', async (context) => {
      const node = new LoginNode(scheduler, context, { container_command: ['apptainer', 'exec', '--bind', '/usr'] });
      await node.execute('bash', '-ec', `cd; ${MAKE_IMAGE}`);
      const boxed = {
        container: `${node.env.HOME}/image`,
        env: { V: AWKWARD[1] },
        outputs: { OUT: 'out/v' },
        run: 'test -e /marker; printf %s "$V" >"$OUT"; hw event inside',
      };
      const { exitCode, all } = await node.run({ tasks: { boxed } });

      context.expect(exitCode, all).toBe(0);
      context.expect(node.read('out/v')).toBe(AWKWARD[1]);
      context.expect(node.rows('node.event')).toMatchObject([{ name: 'inside' }]);
    });
  });
});
