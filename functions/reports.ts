import type { SQSRecord } from 'aws-lambda';
import { describeError } from '../shared/aws/errors.ts';
import { parseFromSite } from '../shared/aws/from-site.ts';
import { siteOfQueue } from '../shared/aws/names.ts';
import { groupBy } from '../shared/collections.ts';
import type { FromSite, SiteHealth } from '../shared/protocol/reports.ts';

export interface Hearer {
  open(site: string, body: string): Promise<unknown>;
  hear(runId: string, site: string, messages: FromSite[]): Promise<unknown>;
  beat(health: SiteHealth): Promise<void>;
}

/**
 * Gives the records that must come again. A group is one run's, and fails whole, which keeps its order; what it had
 * already achieved is only a repeat the next time.
 */
export async function takeReports(records: SQSRecord[], hearer: Hearer): Promise<SQSRecord[]> {
  const groups = groupBy(records, (record) => `${record.eventSourceARN} ${record.attributes.MessageGroupId}`);
  const failed = await Promise.all(
    Array.from(groups, async ([name, group]) => {
      try {
        await takeGroup(group, hearer);
        return [];
      } catch (error) {
        console.error(`Could not take reports from ${name}: ${describeError(error)}`, error);
        return group;
      }
    }),
  );
  return failed.flat();
}

async function takeGroup(records: SQSRecord[], hearer: Hearer): Promise<void> {
  // Only the site's own policy lets anyone write to its queue, so the queue says who speaks.
  const site = siteOfQueue(records[0]?.eventSourceARN ?? '');
  const messages: FromSite[] = [];
  for (const record of records) {
    const message = parseFromSite(await hearer.open(site, record.body));
    if (message.kind === 'heartbeat') {
      const { kind, ...health } = message;
      await hearer.beat({ ...health, site, heardUs: Number(record.attributes.SentTimestamp) * 1000 });
    } else {
      messages.push(message);
    }
  }
  for (const [runId, ofRun] of groupBy(messages, (message) => message.run.id)) await hearer.hear(runId, site, ofRun);
}
