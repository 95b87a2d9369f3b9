import { fileDigest } from '../workflow/digest.ts';
import { type Bucket, compress, expand, getBytes, putBytes } from './bucket.ts';

/**
 * How every value travels: gzipped, in base64, or if that is too large, as the digest of an object in the bucket.
 * The reader alone says in which folder, so a sender cannot point it at anything else.
 */
export type Envelope = { gzip: string } | { digest: string };

/** Past this size the bucket costs less than the table or a queue, which charge by the kilobyte and by 64 KB. */
const MAX_INLINE_BYTES = 45_000;

export async function seal(bucket: Bucket, folder: string, value: unknown): Promise<Envelope> {
  const bytes = compress(value);
  if (bytes.length <= MAX_INLINE_BYTES) return { gzip: bytes.toString('base64') };
  const digest = fileDigest(bytes);
  await putBytes(bucket, folder + digest, bytes);
  return { digest };
}

export async function unseal(bucket: Bucket, folder: string, envelope: unknown): Promise<unknown> {
  const { gzip, digest } = (envelope ?? {}) as { gzip?: unknown; digest?: unknown };
  if (typeof gzip === 'string') return expand(Buffer.from(gzip, 'base64'));
  if (typeof digest !== 'string' || !/^[0-9a-f]{64}$/.test(digest)) throw new Error('not a Headwater envelope');
  const bytes = await getBytes(bucket, folder + digest);
  if (bytes && fileDigest(bytes) === digest) return expand(bytes);
  throw new Error(`s3://${bucket.name}/${folder}${digest} ${bytes ? 'has been altered' : 'is missing'}`);
}
