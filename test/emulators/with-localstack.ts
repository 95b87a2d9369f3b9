import { execa } from 'execa';
import { startLocalStack } from './localstack.ts';

// Runs a command while LocalStack's S3 and SQS are up: npx tsx test/emulators/with-localstack.ts npm test

const [command = 'true', ...rest] = process.argv.slice(2);
const localstack = await startLocalStack();
const env = { HEADWATER_TEST_LOCALSTACK: localstack.env.AWS_ENDPOINT_URL };
const { exitCode } = await execa(command, rest, { env, stdio: 'inherit', reject: false });
await localstack.stop();
process.exitCode = exitCode ?? 1;
