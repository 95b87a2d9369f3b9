import { readFileSync } from 'node:fs';
import { defaultProvider } from '@aws-sdk/credential-provider-node';
import { systemClock } from '../clock.ts';
import { Refusal } from '../refusal.ts';
import { RoutingAgent } from './proxy.ts';
import { clientSettings } from './settings.ts';

/** The SDK renews credentials this long before they expire. */
const RENEWAL_MARGIN_MS = 300_000;
const REREAD_MS = 5000;
const CREDENTIALS_DEADLINE_MS = 60_000;

/** Client settings for a host outside AWS: the usual proxy variables, a custom CA, and credentials that change. */
export function onPremisesSettings(silenceMs?: number) {
  const agent = new RoutingAgent({ keepAlive: true, ca: readCertificates() });
  const withAgent = (settings: ReturnType<typeof clientSettings>) => ({
    ...settings,
    requestHandler: { ...settings.requestHandler, httpAgent: agent, httpsAgent: agent },
  });
  const { requestHandler } = withAgent(clientSettings());
  const credentials: ReturnType<typeof defaultProvider> = async (properties) => {
    const found = await inTime(defaultProvider({ ignoreCache: true, clientConfig: { requestHandler } })(properties));
    // Keys in a file state no expiry, and the SDK would never look at the file again.
    return { ...found, expiration: found.expiration ?? new Date(Date.now() + RENEWAL_MARGIN_MS + REREAD_MS) };
  };
  return { ...withAgent(clientSettings(silenceMs)), credentials };
}

function readCertificates(): Buffer | undefined {
  const file = process.env.AWS_CA_BUNDLE;
  try {
    return file ? readFileSync(file) : undefined;
  } catch (error) {
    throw new Refusal({
      place: 'AWS_CA_BUNDLE',
      cause: (error as Error).message,
      remedy: 'Set it to a readable file of PEM certificates, or unset it.',
    });
  }
}

/** A `credential_process` can hang, and no deadline of the SDK's covers it. */
function inTime<Value>(pending: Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    const giveUp = () => reject(new Error(`no AWS credentials came within ${CREDENTIALS_DEADLINE_MS / 1000} s`));
    pending.then(resolve, reject).finally(systemClock.after(CREDENTIALS_DEADLINE_MS, giveUp));
  });
}
