import { delimiter, dirname, join } from 'node:path';
import { installPython } from './install.ts';
import { type Emulator, startEmulator } from './server.ts';

const VERSION = '1.5.33';

/** `env` reaches MiniStack and its handlers. With `AUTH: 'true'` it enforces IAM. */
export async function startMiniStack(env: Record<string, string> = {}): Promise<Emulator> {
  const bin = await installPython(`ministack-${VERSION}`, [`ministack==${VERSION}`, 'boto3']);
  return startEmulator((port) => ({
    command: [join(bin, 'ministack')],
    env: {
      BIND_HOST: '127.0.0.1',
      GATEWAY_PORT: String(port),
      MINISTACK_HOST: '127.0.0.1',
      LAMBDA_EXECUTOR: 'local',
      SFTP_ENABLED: '0',
      IOT_MTLS_ENABLED: '0',
      LOG_LEVEL: 'WARNING',
      // Handlers run on the first `node` here, whatever runtime the template names.
      PATH: [dirname(process.execPath), bin, process.env.PATH].join(delimiter),
      ...env,
    },
  }));
}
