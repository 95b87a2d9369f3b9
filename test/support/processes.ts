import { readProcess } from '../../shared/files/process.ts';

export function isAlive(pid: number): boolean {
  return readProcess(pid) !== undefined;
}
