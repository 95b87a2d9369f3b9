import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, statSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { isAlive } from '../support/processes.ts';
import { TestSite, until } from './site.ts';

const PROBES: Record<string, string> = {
  '$$ is the shell itself': 'echo $(($$ == BASHPID)) $BASH_SUBSHELL $#; [[ $(sh -c "echo \\$PPID"; :) ]]',
  'it leads its process group': 'read -r -a stat </proc/$$/stat; echo $((stat[4] == $$))',
  'kill $$ ends it': 'echo before; kill $$; sleep 5; echo after',
  'a trap on TERM fires': 'trap "echo caught; exit 7" TERM; kill $$; echo after',
  'a trap on INT fires': 'trap "echo caught" INT; kill -INT $$; echo after',
  'a trap on EXIT fires': 'trap "echo bye" EXIT; false; echo after',
  'a trap on ERR fires': 'trap "echo failed $?" ERR; (exit 4)',
  'it has no traps': 'trap -p; grep -E "^Sig(Ign|Blk)" /proc/self/status',
  'kill 0 reaches only its own': 'trap "" TERM; kill 0; echo survived',
  'exit gives the code': 'exit 99',
  'exec replaces it': 'exec sh -c "echo replaced; exit 3"',
  'an unset variable is an error': 'echo "$NOT_SET"; echo after',
  'a pipe fails as a whole': 'false | true; echo after',
  'a broken pipe kills the writer': 'yes | head -1',
  'its options are the same': 'set -o; shopt',
  'it has no functions': 'declare -F; echo ${#FUNCNAME[@]}',
  'it has no variables of ours': 'compgen -v | grep -vE "^(HEADWATER_|BASH_|OLDPWD|PIPESTATUS)"',
  'it passes on no variables of ours': 'env | cut -d= -f1 | grep -vE "^(HEADWATER_|OLDPWD)" | sort',
  'a plain call has three descriptors': 'ls /proc/self/fd',
  'a script has three descriptors': 'ls /proc/self/fd | cat',
  'a plain call ignores no signals': 'grep -e SigIgn -e SigBlk /proc/self/status',
  'a plain call may be redirected': 'ls -d / /none 2>&1 >/dev/null',
  'a redirection that fails gives 1': 'date > none/out',
  'an input that is missing gives 1': 'cat < none',
  'a here-document is no redirection': 'cat <<END\ntext\nEND',
  'it has no input': 'cat; read -r line || echo none',
  'it is in the workdir': 'pwd; echo "$PWD"',
  'it may overwrite and glob': 'echo a >f; echo b >f; cat f*',
  'it has no jobs to wait for': 'jobs; wait; sleep 0 & wait $!; echo $?',
  'its lines count from 1': 'echo $LINENO\necho $LINENO',
  'it keeps the umask': 'umask',
  'a builtin stays a builtin': 'echo --version',
  'a missing program gives 127': 'no-such-program now',
  'it is in no function': 'declare x=1; f() { echo $x; }; f; local y',
  'it is in no loop': 'break; echo after',
  'a failure deep inside stops it': 'f() { (false; echo subshell); echo function; }; f; echo after',
  'its clock starts at 0': 'echo $((SECONDS < 5))',
  'return is an error': 'return 0',
  'a syntax error gives 2': 'if then',
};

describe('a command runs as under bash -c', () => {
  test.each(Object.entries(PROBES))('%s', async (_, script) => {
    const site = new TestSite();
    const { stdout, exitCode } = await site.run(script);

    const environment = Object.entries(process.env).filter(([name]) => !name.startsWith('AWS_'));
    const bash = spawnSync('setsid', ['-w', 'bash', '-euo', 'pipefail', '-c', script], {
      cwd: site.root,
      env: { ...Object.fromEntries(environment), PWD: site.root },
      stdio: ['ignore', 'pipe', 'ignore'],
      encoding: 'utf8',
    });
    const withoutAws = stdout.replace(/^AWS_.*\n/gm, '');
    expect({ stdout: withoutAws, exitCode }).toEqual({ stdout: bash.stdout, exitCode: bash.status ?? 128 + 15 });
  });
});

test('nothing of one try shows in the next on the same launcher', async () => {
  const site = new TestSite({ cores: 1 });
  await site.run('cd /; umask 077; export LEFT=1; ulimit -n 50', { env: { FIRST: '1' } });
  const { stdout } = await site.run('echo "${LEFT-}${FIRST-}$PWD"; [[ $(ulimit -n) != 50 ]]');
  expect(stdout).toBe(`${site.root}\n`);
});

test('values arrive byte for byte, whatever they hold or are called', async () => {
  const site = new TestSite();
  const awkward = ' $(touch pwned) `x` \'"\\n\\\t*\r\n\x01\x1e\x7f é 🧬 %s\n\n';
  const values = { A: awkward, EMPTY: '', DASH: '-', BIG: 'é'.repeat(20_000), TIMEFORMAT: awkward, CDPATH: awkward };
  const ownNames = { hw_name: '..', hw_words: awkward, hw_folder: awkward };
  for (const env of [values, { ...values, ...ownNames }]) {
    const script = `printf '%s\\0' ${Object.keys(env)
      .map((name) => `"$${name}"`)
      .join(' ')}`;
    expect((await site.run(script, { env })).stdout.split('\0').slice(0, -1)).toEqual(Object.values(env));
  }
  expect((await site.run('printenv A', { env: { A: awkward } })).stdout).toBe(`${awkward}\n`);
  expect((await site.run('basename "$A"', { env: { A: awkward } })).stdout).toBe(`${awkward}\n`);
  expect(site.has('pwned')).toBe(false);
});

test('a task may set PATH without disturbing the wrapper', async () => {
  const site = new TestSite();
  const ended = await site.run('echo "$PATH" > "$OUT"', {
    env: { PATH: '/none' },
    outputs: { OUT: 'o/out' },
  });
  expect(ended.failure).toBeUndefined();
  expect(site.read('o/out')).toBe('/none\n');
});

test('a try knows its run, node, number and cpus, but not the AWS credentials', async () => {
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'dummy');
  vi.stubEnv('AWS_PROFILE', 'dummy');
  vi.stubEnv('AWS_REGION', 'eu-west-1');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { stdout } = await new TestSite().run(
    'echo $HEADWATER_RUN "$HEADWATER_NODE" $HEADWATER_TRY $HEADWATER_CPUS $AWS_REGION ${AWS_SECRET_ACCESS_KEY-}${AWS_PROFILE-}',
    { node: 'align[S 1]', try: 3, cpus: 2 },
  );
  expect(stdout).toBe('trial align[S 1] 3 2 eu-west-1\n');
});

test('a plain call may overwrite its output, and append to it', async () => {
  const site = new TestSite();
  for (const sign of ['>', '>', '>>']) await site.run(`seq 2 ${sign} "$OUT"`, { outputs: { OUT: 'o/a b' } });
  expect(site.read('o/a b')).toBe('1\n2\n1\n2\n');
});

test('a plain call finds its program in a PATH that is relative to its folder', async () => {
  vi.stubEnv('PATH', `tools:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const site = new TestSite();
  await site.run('mkdir tools; echo "echo ours" > tools/date; chmod +x tools/date');
  expect((await site.run('date')).stdout).toBe('ours\n');
});

test('a script may be larger than any argument', async () => {
  expect((await new TestSite().run(`${`# ${'x'.repeat(98)}\n`.repeat(30_000)}echo end`)).stdout).toBe('end\n');
});

test('a #! line picks the interpreter, and bash stays strict', async () => {
  const site = new TestSite();
  expect((await site.run('#!/usr/bin/awk -f\nBEGIN { print 6 * 7 }')).stdout).toBe('42\n');
  expect((await site.run('#!/bin/sh\nfalse\necho lenient')).stdout).toBe('lenient\n');
  expect(await site.run('#!/usr/bin/env bash\nfalse\necho lenient')).toMatchObject({ exitCode: 1, stdout: '' });
  expect((await site.run('#!/no/such\n')).failure?.stderr).toContain('/no/such');
});

test('with a cwd, paths are absolute', async () => {
  const site = new TestSite();
  site.put('in');
  const fields = { inputs: { IN: 'in', NONE: '', URL: 's3://b/k' }, lists: { LIST: site.text('a b\n/c\n') } };
  const script = 'echo "$PWD|$IN|$NONE|$URL"; cat "$LIST"';
  expect((await site.run(script, fields)).stdout).toBe(`${site.root}|in||s3://b/k\na b\n/c\n`);
  expect((await site.run(script, { ...fields, cwd: 'sub' })).stdout).toBe(
    `${site.root}/sub|${site.root}/in||s3://b/k\na b\n/c\n`,
  );
});

test('a spool may have any name, even one that PATH cannot hold', async () => {
  const site = new TestSite({ spool: 'a b:c,$d*\\é\t', ecflow: true, config: { setup: 'PATH=/usr/bin:/bin' } });
  const { launch, failure, stdout } = await site.run('sh -c "ecflow_client --event=e"; printf %s "${PATH%%:*}"');
  expect([failure, site.of(launch, 'event').length]).toEqual([undefined, 1]);
  await site.agent.stop();
  await until(() => !existsSync(stdout));
});

test('the spool is private', async () => {
  const site = new TestSite();
  await site.run('true');
  expect(statSync(site.folder).mode & 0o777).toBe(0o700);
});

describe('the site', () => {
  const setup = 'export A=site B=site; cd /; module() { export LOADED="$*"; [[ $2 != bad ]]; }';

  test('runs its set-up script and loads modules, and the task has the last word', async () => {
    const site = new TestSite({ config: { setup } });
    const { stdout } = await site.run('echo $A $B $LOADED $PWD', {
      env: { B: 'task' },
      placement: { modules: ['x/1', 'y'] },
    });
    expect(stdout).toBe(`site task load x/1 y ${site.root}\n`);
    expect((await site.run('true', { placement: { modules: ['bad'] } })).failure?.cause).toBe(
      'its modules could not be loaded',
    );
  });

  test('fails a try whose set-up fails', async () => {
    const site = new TestSite({ config: { setup: 'ls /no/such\ntrue' } });
    const { failure } = await site.run('touch ran');
    expect(failure).toMatchObject({
      cause: "the site's set-up script failed",
      stderr: expect.stringContaining('/no/such'),
    });
    expect(site.has('ran')).toBe(false);
  });

  test('refuses launches when the workdir cannot be made', async () => {
    const site = new TestSite({ info: { workdir: '/dev/null/work' } });
    expect((await site.run('true')).failure).toMatchObject({
      kind: 'refused',
      cause: expect.stringContaining('/dev/null/work'),
    });
  });

  test('writes the files of a trigger once', async () => {
    const site = new TestSite({ info: { workdir: 'work', files: { 'in/sheet.csv': btoa('a,b') } } });
    expect((await site.run('cat in/sheet.csv; echo edited > in/sheet.csv')).stdout).toBe('a,b');
    site.agent.doubt();
    expect((await site.run('cat in/sheet.csv')).stdout).toBe('edited\n');
  });
});

describe('what a command leaves in the background', () => {
  test('may finish writing', async () => {
    const site = new TestSite();
    mkdirSync(site.path('out'));
    const ended = await site.run('echo late > >(sleep 0.3; cat > "$OUT")', { outputs: { OUT: 'out/x' } });
    expect([ended.failure, site.read('out/x')]).toEqual([undefined, 'late\n']);
  });

  test.each([
    ['is stopped once it is idle', 'sleep 300 & echo $!', undefined],
    ['is stopped after a failure, even if it ignores TERM', 'trap "" TERM; sleep 300 & echo $!; exit 1', 'exit'],
    ['is stopped after a failure, even in a group of its own', 'set -m; sleep 300 & echo $!; exit 1', 'exit'],
  ])('%s', async (_, script, kind) => {
    const { stdout, failure } = await new TestSite().run(script);
    expect([failure?.kind, isAlive(Number.parseInt(stdout, 10))]).toEqual([kind, false]);
  });
});
