import {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CopyObjectCommand,
  CreateMultipartUploadCommand,
  GetObjectCommand,
  HeadObjectCommand,
  PutObjectCommand,
  type S3Client,
  UploadPartCommand,
  UploadPartCopyCommand,
} from '@aws-sdk/client-s3';
import type { Traces } from '../services/ports.ts';
import type { Bucket } from './bucket.ts';
import { unlessStatus } from './errors.ts';
import { folders } from './names.ts';

/** S3's least size for any part but the last. A smaller trace cannot be extended by copying. */
const MIN_PART_BYTES = 5 * 2 ** 20;
/** The object is gone, is being written by another, or is not the version that was asked for. */
const LOST_RACE = [404, 409, 412];
const PUBLISH_TRIES = 5;

export function traceKey(runId: string, attempt?: number): string {
  return `${folders.runs}${runId}/${attempt === undefined ? '' : `attempts/${attempt}/`}trace.tsv`;
}

/** How much of which attempt an object holds, from its metadata. */
export function coverageOf(object: { Metadata?: Record<string, string> }): { attempt: number; sequence: number } {
  return { attempt: Number(object.Metadata?.attempt ?? 0), sequence: Number(object.Metadata?.sequence ?? 0) };
}

export function s3Traces({ s3, name: Bucket }: Bucket): Traces {
  const head = (Key: string) => unlessStatus([404], s3.send(new HeadObjectCommand({ Bucket, Key })));
  return {
    async position(runId, attempt) {
      const object = await head(traceKey(runId, attempt));
      return object && { sequence: coverageOf(object).sequence, version: `${object.ContentLength} ${object.ETag}` };
    },

    async extend(runId, attempt, rows, from) {
      const target = {
        Bucket,
        Key: traceKey(runId, attempt),
        ContentType: 'text/tab-separated-values; charset=utf-8',
        Metadata: { attempt: String(attempt), sequence: String(rows.sequence) },
      };
      const added = Buffer.from(rows.text);
      const [size, etag] = from?.version.split(' ') ?? [];
      const append = Number(size) > MIN_PART_BYTES ? appendByCopy : appendByRewrite;
      const write = etag
        ? append(s3, target, etag, added)
        : s3.send(new PutObjectCommand({ ...target, Body: added, IfNoneMatch: '*' }));
      return (await unlessStatus(LOST_RACE, write)) ? 'written' : 'conflict';
    },

    async publish(runId, attempt) {
      const [from, Key] = [traceKey(runId, attempt), traceKey(runId)];
      for (let tries = 0; tries < PUBLISH_TRIES; tries += 1) {
        const [source, published] = await Promise.all([head(from), head(Key)]);
        if (!source || (published && coverageOf(published).sequence >= coverageOf(source).sequence)) return;
        const condition = published ? { IfMatch: published.ETag } : { IfNoneMatch: '*' };
        const copy = new CopyObjectCommand({ Bucket, Key, CopySource: copySource(Bucket, from), ...condition });
        if (await unlessStatus(LOST_RACE, s3.send(copy))) return;
      }
      throw new Error(`others kept writing s3://${Bucket}/${Key}`);
    },
  };
}

interface Target {
  Bucket: string;
  Key: string;
}

async function appendByRewrite(s3: S3Client, target: Target, IfMatch: string, added: Buffer): Promise<object> {
  const { Body } = await s3.send(new GetObjectCommand({ Bucket: target.Bucket, Key: target.Key, IfMatch }));
  const stored = (await Body?.transformToByteArray()) ?? new Uint8Array();
  return s3.send(new PutObjectCommand({ ...target, Body: Buffer.concat([stored, added]), IfMatch }));
}

/** Only the new rows cross the network. */
async function appendByCopy(s3: S3Client, target: Target, IfMatch: string, added: Buffer): Promise<object> {
  const { Bucket, Key } = target;
  const upload = { Bucket, Key, UploadId: (await s3.send(new CreateMultipartUploadCommand(target))).UploadId };
  try {
    const source = { CopySource: copySource(Bucket, Key), CopySourceIfMatch: IfMatch };
    const stored = await s3.send(new UploadPartCopyCommand({ ...upload, ...source, PartNumber: 1 }));
    const Parts = [{ PartNumber: 1, ETag: stored.CopyPartResult?.ETag }];
    if (added.length > 0) {
      const { ETag } = await s3.send(new UploadPartCommand({ ...upload, PartNumber: 2, Body: added }));
      Parts.push({ PartNumber: 2, ETag });
    }
    return await s3.send(new CompleteMultipartUploadCommand({ ...upload, MultipartUpload: { Parts }, IfMatch }));
  } catch (error) {
    // If this fails too, the bucket's expiry rule removes the parts.
    await Promise.allSettled([s3.send(new AbortMultipartUploadCommand(upload))]);
    throw error;
  }
}

function copySource(bucket: string, key: string): string {
  return [bucket, ...key.split('/')].map(encodeURIComponent).join('/');
}
