import { statfsSync } from 'node:fs';
import { systemFiles } from '../system-files.ts';
import { type Check, failed, passed } from './check.ts';

const MIN_FREE_MB = 100;

/** Tries, in a scratch folder, the operations that claims and leases rest on. */
export function checkFilesystem(scratch: string, root: string): Check {
  const name = 'filesystem';
  try {
    systemFiles.makeFolder(scratch, 0o700);
    const claim = `${scratch}/claim`;
    if (!systemFiles.create(claim, 'first') || systemFiles.create(claim, 'second')) {
      return failed(name, `${root} let one file be created twice`, 'Use a folder on a POSIX filesystem.');
    }
    const { bavail, bsize } = statfsSync(scratch);
    const freeMb = Math.floor((bavail * bsize) / 2 ** 20);
    if (freeMb < MIN_FREE_MB) return failed(name, `${root} has ${freeMb} MB free`, 'Make room: see "headwater clean".');
    return passed(name, `${root} is writable, creates files exclusively and has ${freeMb} MB free`);
  } catch (error) {
    const remedy = 'Use a folder that you can write to, on a filesystem with hard links, such as NFS, Lustre or GPFS.';
    return failed(name, (error as Error).message, remedy);
  }
}
