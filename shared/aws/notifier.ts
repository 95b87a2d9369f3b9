import { type EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { PublishCommand, type SNSClient } from '@aws-sdk/client-sns';
import type { Notice } from '../protocol/commands.ts';
import type { Notifier } from '../services/ports.ts';
import { EVENT_SOURCE } from './names.ts';

export interface Topic {
  sns: SNSClient;
  arn: string;
}

const EVENTS_AT_ONCE = 10;
/** Ten of these fit one call, even if each character takes six bytes of JSON. */
const MAX_EVENT_TEXT = 3000;
const MAX_MESSAGE_TEXT = 60_000;
const MAX_SUBJECT = 99;

/** Every notice goes to EventBridge, for programs. Those that the workflow asks for go to the topic, for people. */
export function awsNotifier(topic: Topic, bus: EventBridgeClient, stack: string): Notifier {
  const tellPeople = async (notices: Notice[]) => {
    for (const { subject, text, on, run, site } of notices) await publish(topic, subject, text, { on, run, site });
  };
  const tellPrograms = async (notices: Notice[]) => {
    for (let start = 0; start < notices.length; start += EVENTS_AT_ONCE) {
      const Entries = notices.slice(start, start + EVENTS_AT_ONCE).map(({ wanted, text, ...notice }) => ({
        EventBusName: 'default',
        Source: EVENT_SOURCE,
        DetailType: `${notice.node === undefined ? 'run' : 'node'}.${notice.on}`,
        Detail: JSON.stringify({ stack, ...notice, text: text.slice(0, MAX_EVENT_TEXT) }),
      }));
      const failed = (await bus.send(new PutEventsCommand({ Entries }))).Entries?.find((entry) => entry.ErrorCode);
      if (failed) throw new Error(`EventBridge refused an event: ${failed.ErrorCode}: ${failed.ErrorMessage}`);
    }
  };
  return {
    async notify(notices) {
      const outcomes = await Promise.allSettled([
        tellPeople(notices.filter((notice) => notice.wanted)),
        tellPrograms(notices),
      ]);
      for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    },
  };
}

/** Subscriptions can filter on the labels. */
export async function publish(topic: Topic, subject: string, text: string, labels: Record<string, string>) {
  await topic.sns.send(
    new PublishCommand({
      TopicArn: topic.arn,
      // It becomes a mail header, so SNS refuses one that is long or holds a control character.
      Subject: subject.replace(/[^ -~]/gu, '?').slice(0, MAX_SUBJECT),
      // A queue that subscribes would refuse the control characters that a task's output may hold.
      Message: (text || subject).slice(0, MAX_MESSAGE_TEXT).replace(/(?![\t\n])[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD'),
      MessageAttributes: Object.fromEntries(
        Object.entries(labels).map(([name, StringValue]) => [name, { DataType: 'String', StringValue }]),
      ),
    }),
  );
}
