import { join } from 'node:path';
import { execa } from 'execa';
import { installPython } from './install.ts';
import { type Emulator, startEmulator } from './server.ts';

/** The last release under the Apache licence. */
const VERSION = '4.14.0';
/** The newest cbor2 and pyOpenSSL break it. */
const PACKAGES = [`localstack-core[runtime]==${VERSION}`, 'cbor2==5.8.0', 'pyopenssl==25.3.0', 'service-identity'];

/** LocalStack's S3 and SQS, which are stricter than MiniStack's. Its other services need Docker or a download. */
export async function startLocalStack(): Promise<Emulator> {
  const bin = await installPython(`localstack-${VERSION}`, PACKAGES, (folder) =>
    execa('micromamba', ['create', '--yes', '--prefix', folder, '--channel', 'conda-forge', 'python=3.13', 'pip']),
  );
  return startEmulator((port, scratch) => ({
    command: [join(bin, 'python'), '-m', 'localstack.runtime.main'],
    env: {
      SERVICES: 's3,sqs',
      // The default server listens on every interface, whatever it is told.
      GATEWAY_SERVER: 'hypercorn',
      GATEWAY_LISTEN: `127.0.0.1:${port}`,
      LOCALSTACK_HOST: `127.0.0.1:${port}`,
      SQS_ENDPOINT_STRATEGY: 'path',
      SQS_DISABLE_CLOUDWATCH_METRICS: '1',
      DISABLE_EVENTS: '1',
      SKIP_SSL_CERT_DOWNLOAD: '1',
      DNS_ADDRESS: '0',
      OVERRIDE_IN_DOCKER: '0',
      FILESYSTEM_ROOT: scratch,
    },
  }));
}
