import type { Snapshot } from '../run/snapshot.ts';
import type { Snapshots } from '../services/ports.ts';
import { type Bucket, compress, expand, getBytes, putBytes } from './bucket.ts';
import { folders } from './names.ts';

export function s3Snapshots(bucket: Bucket): Snapshots {
  const keyOf = (runId: string) => `${folders.snapshots}${runId}.json.gz`;
  return {
    async load(runId) {
      const bytes = await getBytes(bucket, keyOf(runId));
      return bytes && (expand(bytes) as Snapshot);
    },
    save: (runId, snapshot) => putBytes(bucket, keyOf(runId), compress(snapshot)),
  };
}
