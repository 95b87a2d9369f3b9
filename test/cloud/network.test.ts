import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer as createProxy } from 'node:http';
import { createServer } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { ListQueuesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { execa } from 'execa';
import { afterAll, afterEach, beforeEach, expect, test, vi } from 'vitest';
import { onPremisesSettings } from '../../shared/aws/on-premises.ts';
import { awsEnvironment } from '../emulators/server.ts';

// A stand-in for AWS under a site's own certificate. Its address is one that only the proxy serves.

const folder = mkdtempSync(join(tmpdir(), 'headwater-network-'));
const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
await execa`openssl req -x509 -newkey rsa:2048 -nodes -days 1 -keyout ${key} -out ${cert}
  -subj /CN=localhost -addext subjectAltName=DNS:localhost`;

const ASSUMED = `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>assumed</AccessKeyId>
  <SecretAccessKey>test</SecretAccessKey><SessionToken>test</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration>
  </Credentials></AssumeRoleResult></AssumeRoleResponse>`;

/** The access key and service of each call. */
let calls: string[] = [];
let faults: ('silence' | 'half a reply')[] = [];

const aws = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, async (request, response) => {
  const [, accessKey, service] = /Credential=(\w+)\/\d+\/[\w-]+\/(\w+)/.exec(request.headers.authorization ?? '') ?? [];
  calls.push(`${accessKey} ${service}`);
  await text(request);
  const fault = faults.shift();
  if (fault === 'half a reply') response.writeHead(200, { 'content-length': 100 }).write('{');
  if (!fault) response.end(service === 'sts' ? ASSUMED : '{}');
});
const proxy = createProxy().on('connect', (_request, client) => {
  const server = connect((aws.address() as AddressInfo).port, '127.0.0.1');
  client.write('HTTP/1.1 200 OK\r\n\r\n');
  client.pipe(server).pipe(client);
  for (const socket of [client, server]) socket.on('error', () => [client.destroy(), server.destroy()]);
});
await Promise.all([aws, proxy].map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
const proxyPort = (proxy.address() as AddressInfo).port;

function setEnvironment(variables: Record<string, string>): void {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}

function useProfiles(profiles: string): void {
  const file = join(folder, 'credentials');
  writeFileSync(file, profiles);
  setEnvironment({ AWS_SHARED_CREDENTIALS_FILE: file, AWS_ACCESS_KEY_ID: '', AWS_SECRET_ACCESS_KEY: '' });
}

const keys = (profile: string, id: string) => `[${profile}]\naws_access_key_id=${id}\naws_secret_access_key=test\n`;
const call = (client = new SQSClient(onPremisesSettings())) => client.send(new ListQueuesCommand());

beforeEach(() => {
  calls = [];
  // Nothing speaks TLS on the proxy's own port, so a call that went round the proxy would fail.
  setEnvironment(awsEnvironment(`https://localhost:${proxyPort}`));
  setEnvironment({ https_proxy: `http://127.0.0.1:${proxyPort}`, no_proxy: '', NO_PROXY: '', AWS_CA_BUNDLE: cert });
});
afterEach(() => vi.unstubAllEnvs());
afterAll(() => {
  for (const server of [aws, proxy]) server.close().closeAllConnections();
  rmSync(folder, { recursive: true });
});

test("the proxy and the site's CA serve every call, the one for credentials too", async () => {
  useProfiles(`${keys('base', 'base')}[default]\nrole_arn=arn:aws:iam::000000000000:role/agent\nsource_profile=base\n`);
  await call();
  expect(calls).toEqual(['base sts', 'assumed sqs']);
});

test('a proxy may be named without its scheme', async () => {
  setEnvironment({ https_proxy: `127.0.0.1:${proxyPort}` });
  await call();
  expect(calls).toEqual(['test sqs']);
});

test('without the CA the server is not trusted, and a CA file that cannot be read is refused', async () => {
  setEnvironment({ AWS_CA_BUNDLE: '' });
  await expect(call()).rejects.toThrow(/self.signed certificate/);
  setEnvironment({ AWS_CA_BUNDLE: join(folder, 'absent.pem') });
  expect(onPremisesSettings).toThrow(/^AWS_CA_BUNDLE: ENOENT/);
});

test('a call that gets no reply, or half of one, is given up and made again', async () => {
  faults = ['silence', 'half a reply'];
  await call(new SQSClient(onPremisesSettings(1000)));
  expect(calls.length).toBeGreaterThanOrEqual(3);
});

test('a credentials file that is replaced is read again', async () => {
  useProfiles(keys('default', 'old'));
  const client = new SQSClient(onPremisesSettings());
  await call(client);
  useProfiles(keys('default', 'new'));
  vi.setSystemTime(Date.now() + 10_000);
  await call(client).finally(vi.useRealTimers);
  expect(calls).toEqual(['old sqs', 'new sqs']);
});
