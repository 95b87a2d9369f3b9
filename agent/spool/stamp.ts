import type { FileStamp, FileSum } from '../../shared/protocol/look.ts';
import type { FileFacts } from '../files.ts';

const NS_PER_SECOND = 1_000_000_000n;

export function stampOf({ size, modifiedNs }: FileFacts): FileStamp {
  const fractionNs = ((modifiedNs % NS_PER_SECOND) + NS_PER_SECOND) % NS_PER_SECOND;
  const second = new Date(Number((modifiedNs - fractionNs) / 1_000_000n)).toISOString().slice(0, -5);
  return `${size} bytes, modified ${second}.${String(fractionNs).padStart(9, '0')}Z`;
}

/** The same text, from what the wrapper's `stat` prints for `%s %y` in UTC. */
export function stampOfStat(printed: string): FileStamp {
  const [size, day, time] = printed.split(' ');
  return `${size} bytes, modified ${day}T${time}Z`;
}

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 24;
  for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc < 0 ? 0x04c11db7 : 0);
  return crc;
});

/** POSIX `cksum`, the one checksum that every compute node has. It is not zlib's CRC-32. */
export function sumOf(bytes: Uint8Array): FileSum {
  let crc = 0;
  const add = (byte: number) => {
    crc = (crc << 8) ^ (CRC_TABLE[(crc >>> 24) ^ byte] as number);
  };
  bytes.forEach(add);
  for (let length = bytes.length; length > 0; length >>>= 8) add(length & 0xff);
  return `${~crc >>> 0} ${bytes.length}`;
}
