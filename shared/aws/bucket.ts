import { gunzipSync, gzipSync } from 'node:zlib';
import { GetObjectCommand, PutObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import { unlessStatus } from './errors.ts';

export interface Bucket {
  s3: S3Client;
  name: string;
}

/** Well above a run of the largest size, and below what would exhaust a handler's memory. */
const MAX_STORED_BYTES = 128 * 2 ** 20;
const MAX_JSON_BYTES = 400 * 2 ** 20;

export function compress(value: unknown): Buffer {
  return gzipSync(JSON.stringify(value), { level: 3 });
}

export function expand(bytes: Uint8Array): unknown {
  return JSON.parse(gunzipSync(bytes, { maxOutputLength: MAX_JSON_BYTES }).toString());
}

export async function putBytes({ s3, name }: Bucket, key: string, bytes: Uint8Array): Promise<void> {
  await s3.send(new PutObjectCommand({ Bucket: name, Key: key, Body: bytes }));
}

export async function getBytes({ s3, name }: Bucket, key: string): Promise<Uint8Array | undefined> {
  const object = await unlessStatus([404], s3.send(new GetObjectCommand({ Bucket: name, Key: key })));
  if ((object?.ContentLength ?? 0) <= MAX_STORED_BYTES) return object?.Body?.transformToByteArray();
  await object?.Body?.transformToWebStream().cancel();
  throw new Error(`s3://${name}/${key} is larger than ${MAX_STORED_BYTES} bytes`);
}
