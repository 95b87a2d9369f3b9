import { sha256 } from '@noble/hashes/sha2';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils';

export function digestOf(text: string): string {
  return bytesToHex(sha256(utf8ToBytes(text)));
}

/** Names a script or a list within one run. */
export function textIdOf(text: string): string {
  return digestOf(text).slice(0, 16);
}
