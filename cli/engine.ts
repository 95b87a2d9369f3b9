import { setFlagsFromString } from 'node:v8';

/** They stay up for as long as a run lasts, on a login node that limits each user's memory. */
const RESIDENT = ['run', 'serve', 'agent'];

/**
 * Fits V8, whose defaults suit a server, to this command line. It says which of its settings it chose, since a code
 * cache is of use only under the flags that made it.
 */
export function tuneEngine(words: string[]): 'lean' | 'brief' {
  // Node's own modules have a code cache too, which a changed flag spoils.
  for (const name of ['child_process', 'crypto', 'os', 'zlib']) process.getBuiltinModule(name);
  // Node 20's optimizer starts so early that most commands are over before its work pays. Later ones have no such flag.
  if (process.versions.v8.startsWith('11.')) setFlagsFromString('--interrupt-budget=1000000');
  if (!RESIDENT.includes(words[0] ?? '') || words.includes('--dry-run')) return 'brief';
  setFlagsFromString('--semi-space-growth-factor=1 --heap-growing-percent=30');
  return 'lean';
}
