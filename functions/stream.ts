import type { DynamoDBRecord } from 'aws-lambda';
import { groupBy } from '../shared/collections.ts';

export interface StreamCommit {
  runId: string;
  sequence: number;
  envelope: { gzip?: string; digest?: string };
}

/** Each run's commits in order, which the stream does not promise. */
export function commitsByRun(records: DynamoDBRecord[]): Map<string, StreamCommit[]> {
  const commits = records.map(({ dynamodb }) => {
    const { run, sequence, gzip, digest } = dynamodb?.NewImage ?? {};
    return { runId: run?.S ?? '', sequence: Number(sequence?.N), envelope: { gzip: gzip?.B, digest: digest?.S } };
  });
  commits.sort((first, second) => first.sequence - second.sequence);
  return groupBy(commits, (commit) => commit.runId);
}
