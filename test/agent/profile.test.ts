import { afterEach, expect, test, vi } from 'vitest';
import { TestSite } from './site.ts';

afterEach(() => void vi.unstubAllEnvs());

function siteWithProfile(text: string, ...options: ConstructorParameters<typeof TestSite>): TestSite {
  const home = new TestSite();
  home.put('profile', text);
  vi.stubEnv('BASH_ENV', home.path('profile'));
  return new TestSite(...options);
}

const broken = (names: string) => names.replace(/\S+/g, '$&() { return 1; };');

test('a script has the functions that the environment exports, or that BASH_ENV defines', async () => {
  vi.stubEnv('BASH_FUNC_uname%%', '() { echo exported; }');
  const site = siteWithProfile('set -eu; echo hello; date() { echo from profile; }');
  expect((await site.run('date')).stdout).toBe('hello\nfrom profile\n');
  expect((await site.run('uname')).stdout).toBe('hello\nexported\n');
});

test('a plain call passes on the functions and variables that the wrapper sets aside', async () => {
  vi.stubEnv('BASH_FUNC_stat%%', '() { echo exported; }');
  vi.stubEnv('TMOUT', '900');
  vi.stubEnv('POSIXLY_CORRECT', 'yes');
  const site = new TestSite();
  site.put('inner', 'stat; echo $TMOUT $POSIXLY_CORRECT');
  expect((await site.run('nice bash inner')).stdout).toBe('exported\n900 yes\n');
});

test.each([
  ['functions named after programs', broken('cat cksum date grep mkdir sed sleep stat')],
  ['functions named after builtins', broken('cd echo hash kill mapfile printf read wait')],
  ['aliases', 'shopt -s expand_aliases; alias cd=false mkdir=false read=false stat=false'],
  ['another IFS', "IFS=$'\\n\\t'"],
  ['a trap on ERR', 'set -E; trap "exit 9" ERR'],
  ['every variable exported', 'set -a'],
  ['other options', 'set -kvx -o posix'],
])('a profile with %s disturbs neither the wrapper nor hw', async (_, profile) => {
  const site = siteWithProfile(profile, { ecflow: true, config: { setup: 'true' } });
  site.put('in');
  const script = 'hw event one; ecflow_client --event=two; env > "$OUT"';
  const { launch, failure } = await site.run(script, { inputs: { IN: 'in' }, outputs: { OUT: 'o/env' }, cwd: 'sub' });
  expect([failure, site.of(launch, 'event').length]).toEqual([undefined, 2]);
  expect(site.read('o/env')).not.toContain('hw_');
});

test('TMOUT does not cut short the wait for the last check', async () => {
  vi.stubEnv('TMOUT', '0.005');
  const site = new TestSite();
  site.put('out', 'old');
  const { failure } = await site.run('echo new > "$OUT"', { outputs: { OUT: 'out' } });
  expect([failure, site.read('out')]).toEqual([undefined, 'new\n']);
});
