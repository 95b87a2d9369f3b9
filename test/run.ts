import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { startDeployment } from './emulators/deployment.ts';
import { awsEnvironment } from './emulators/server.ts';

// `npm test`: builds, deploys the stack to an emulator, and runs vitest with any arguments given.

await execa('npm', ['run', '--silent', 'build'], { stdio: 'inherit' });
const scratch = mkdtempSync(join(tmpdir(), 'headwater-tests-'));
const skipsFile = join(scratch, 'skipped');
writeFileSync(skipsFile, '');

console.log('Starting the AWS emulator and deploying the stack to it. The first time, this installs it too.');
const deployment = await startDeployment(8).catch((error: Error) => console.error(error.message));
const { exitCode = 1 } = await execa('vitest', ['run', ...process.argv.slice(2)], {
  preferLocal: true,
  stdio: 'inherit',
  reject: false,
  env: {
    // No test may reach a real account, whatever this shell is set up for. Nothing listens on port 9.
    ...awsEnvironment('http://127.0.0.1:9'),
    HEADWATER_TEST_SKIPS: skipsFile,
    HEADWATER_TEST_DEPLOYMENT: deployment ? JSON.stringify(deployment) : '',
  },
});
await deployment?.stop();

const missing = new Set(readFileSync(skipsFile, 'utf8').split('\n').filter(Boolean));
for (const line of missing) console.log(line);
if (missing.size > 0) console.log('.ci/run installs and starts everything that the tests need.');
rmSync(scratch, { recursive: true });
process.exitCode = exitCode;
