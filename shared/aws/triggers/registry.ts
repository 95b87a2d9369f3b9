import { paginateListObjectsV2 } from '@aws-sdk/client-s3';
import pLimit from 'p-limit';
import type { Pushed } from '../../triggers/pushed.ts';
import { type Bucket, compress, expand, getBytes, putBytes } from '../bucket.ts';
import { folders } from '../names.ts';

/** The pushed workflows, by name. The bucket keeps their earlier versions. */
export interface Registry {
  get(name: string): Promise<Pushed | undefined>;
  /** Removing one writes `null`, since no role may delete an object. */
  set(name: string, pushed: Pushed | undefined): Promise<void>;
  all(): Promise<Pushed[]>;
}

const READS_AT_ONCE = 16;

export function s3Registry(bucket: Bucket): Registry {
  const keyOf = (name: string) => `${folders.workflows}${encodeURIComponent(name)}.json.gz`;
  async function read(key: string): Promise<Pushed | undefined> {
    const bytes = await getBytes(bucket, key);
    return (bytes && (expand(bytes) as Pushed | null)) ?? undefined;
  }
  return {
    get: (name) => read(keyOf(name)),
    set: (name, pushed) => putBytes(bucket, keyOf(name), compress(pushed ?? null)),
    async all() {
      const keys: string[] = [];
      const pages = paginateListObjectsV2({ client: bucket.s3 }, { Bucket: bucket.name, Prefix: folders.workflows });
      for await (const { Contents = [] } of pages) keys.push(...Contents.flatMap(({ Key }) => Key ?? []));
      return (await pLimit(READS_AT_ONCE).map(keys, read)).filter((pushed) => pushed !== undefined);
    },
  };
}
