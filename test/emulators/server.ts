import { once } from 'node:events';
import { closeSync, mkdirSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { execa } from 'execa';

export interface Emulator {
  /** All that a process needs to use it, and to keep away from real AWS. */
  env: Record<string, string>;
  /** What it and its handlers have printed. */
  output(): string;
  stop(): Promise<void>;
}

export interface Launch {
  command: string[];
  env: Record<string, string>;
}

const START_DEADLINE_MS = 120_000;

/**
 * Runs the command until the guard's standard input closes, which it also does if the tests are killed, and then
 * kills its whole process group, handlers included.
 */
const GUARD = '{ "$@"; kill -KILL 0; } </dev/null & read -r _; kill -KILL 0';

export function awsEnvironment(endpoint: string): Record<string, string> {
  return {
    AWS_ENDPOINT_URL: endpoint,
    AWS_REGION: 'us-east-1',
    AWS_ACCESS_KEY_ID: 'test',
    AWS_SECRET_ACCESS_KEY: 'test',
    AWS_SESSION_TOKEN: '',
    AWS_PROFILE: '',
    AWS_CONFIG_FILE: '/dev/null',
    AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    CDK_DISABLE_CLI_TELEMETRY: 'true',
    no_proxy: '127.0.0.1,localhost',
  };
}

/** Starts an emulator on a free loopback port, with a scratch folder of its own. */
export async function startEmulator(describe: (port: number, scratch: string) => Launch): Promise<Emulator> {
  const [port, scratch] = [await freePort(), mkdtempSync(join(tmpdir(), 'headwater-emulator-'))];
  const endpoint = `http://127.0.0.1:${port}`;
  const launch = describe(port, scratch);
  const logFile = join(scratch, 'log');
  const log = openSync(logFile, 'a');
  mkdirSync(join(scratch, 'tmp'));
  const guard = execa('bash', ['-c', GUARD, 'guard', ...launch.command], {
    cwd: scratch,
    env: {
      ...awsEnvironment(endpoint),
      // Python's SDK takes an empty one for a profile's name.
      AWS_PROFILE: undefined,
      TMPDIR: join(scratch, 'tmp'),
      // Where they can reach Docker, both emulators remove containers that carry their labels.
      DOCKER_HOST: `unix://${join(scratch, 'no-docker')}`,
      ...launch.env,
    },
    stdio: ['pipe', log as 1, log as 2],
    detached: true,
    reject: false,
  });
  closeSync(log);
  const emulator: Emulator = {
    env: awsEnvironment(endpoint),
    output: () => readFileSync(logFile, 'utf8'),
    async stop() {
      guard.stdin?.end();
      await guard;
      rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
    },
  };
  for (const deadline = Date.now() + START_DEADLINE_MS; !(await isHealthy(endpoint)); await pause(100)) {
    if (guard.signalCode === null && Date.now() < deadline) continue;
    const output = emulator.output();
    await emulator.stop();
    throw new Error(`${launch.command.join(' ')} did not start:\n${output}`);
  }
  return emulator;
}

function isHealthy(endpoint: string): Promise<boolean> {
  return fetch(`${endpoint}/_localstack/health`).then(
    (response) => response.ok,
    () => false,
  );
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
