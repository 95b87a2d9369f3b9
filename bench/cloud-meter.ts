import type { Call } from '../test/cloud/line.ts';

/** US dollars in us-east-1, before free tiers. */
const PRICES = {
  'table write units': 0.625e-6,
  'table read units': 0.125e-6,
  // For one month, with point-in-time recovery.
  'table GB stored': 0.45,
  'queue requests': 0.5e-6,
  'bucket writes': 5e-6,
  'bucket reads': 0.4e-6,
  'bucket GB stored': 0.023,
  'function calls': 0.2e-6,
  'function GB-seconds': 0.0000133334,
  'function log GB': 0.5,
  'bus events': 1e-6,
  'GB moved': 0,
};

export type Usage = Map<keyof typeof PRICES, number>;

type Item = Record<string, { S?: string; N?: string; B?: string }>;

export function dollarsOf(usage: Usage): number {
  return [...usage].reduce((sum, [what, amount]) => sum + PRICES[what] * amount, 0);
}

export function describeUsage(usage: Usage): string {
  const shown = (amount: number) => (Number.isInteger(amount) ? amount : amount.toPrecision(3));
  return [...usage].map(([what, amount]) => `${shown(amount)} ${what}`).join(', ');
}

/** Counts one request as AWS bills it. */
export function countCall(usage: Usage, { action, request, body }: Call, answer: Buffer): void {
  const service = /Credential=[^/]+\/\d+\/[^/]+\/(\w+)/.exec(request.headers.authorization ?? '')?.[1];
  const units = (bytes: number, each: number) => Math.max(1, Math.ceil(bytes / each));
  add(usage, 'GB moved', (body.length + answer.length) / 1e9);
  if (action === 'Query') {
    const items: Item[] = JSON.parse(answer.toString()).Items ?? [];
    add(usage, 'table read units', units(sizeOf(...items), 4096));
  } else if (service === 'dynamodb') {
    const { Item = {} }: { Item?: Item } = JSON.parse(body.toString());
    add(usage, 'table write units', units(sizeOf(Item), 1024));
    // DynamoDB adds 100 bytes to each stored item.
    if (Item.sequence) add(usage, 'table GB stored', (sizeOf(Item) + 100) / 1e9);
  } else if (service === 'sqs') {
    // Lambda's own receive and delete of a report do not pass this way. At worst each has a batch to itself.
    const isReport = action === 'SendMessage' && body.includes('_reports.fifo');
    add(usage, 'queue requests', units(body.length + answer.length, 65_536) * (isReport ? 3 : 1));
  } else if (service === 's3') {
    add(usage, ['GET', 'HEAD'].includes(request.method ?? '') ? 'bucket reads' : 'bucket writes', 1);
    add(usage, 'bucket GB stored', body.length / 1e9);
  } else if (action === 'PutEvents') {
    add(usage, 'bus events', JSON.parse(body.toString()).Entries.length);
  }
}

/** Counts the calls of functions since then, from the lines that Lambda logs of each. */
export async function countFunctions(usage: Usage, endpoint: string, startTime: number): Promise<void> {
  const ask = async (action: string, input: object) => {
    const headers = { 'x-amz-target': `Logs_20140328.${action}`, 'content-type': 'application/x-amz-json-1.1' };
    return (await fetch(endpoint, { method: 'POST', headers, body: JSON.stringify(input) })).json();
  };
  for (const { logGroupName } of (await ask('DescribeLogGroups', {})).logGroups) {
    let nextToken: string | undefined;
    do {
      const page = await ask('FilterLogEvents', { logGroupName, startTime, nextToken });
      for (const { message } of page.events) {
        add(usage, 'function log GB', message.length / 1e9);
        const [, billedMs, memoryMb] = /Billed Duration: (\d+) ms\tMemory Size: (\d+)/.exec(message) ?? [];
        if (!billedMs) continue;
        add(usage, 'function calls', 1);
        add(usage, 'function GB-seconds', (Number(billedMs) / 1000) * (Number(memoryMb) / 1024));
      }
      nextToken = page.nextToken;
    } while (nextToken);
  }
}

function add(usage: Usage, what: keyof typeof PRICES, amount: number): void {
  usage.set(what, (usage.get(what) ?? 0) + amount);
}

function sizeOf(...items: Item[]): number {
  return items
    .flatMap((item) => Object.entries(item))
    .reduce(
      (sum, [name, { S, N, B = '' }]) => sum + name.length + Buffer.byteLength(S ?? N ?? Buffer.from(B, 'base64')),
      0,
    );
}
