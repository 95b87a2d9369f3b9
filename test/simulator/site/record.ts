/** A line of a manifest, as the wrapper's shell takes it apart. */
export interface LaunchRecord {
  /** Its status file, within `tries/`. */
  name: string;
  launch: number;
  inputs: string[];
  outputs: { path: string; isSheet: boolean }[];
  scriptPath: string;
  env: Record<string, string>;
}

export function parseRecord(line: string): LaunchRecord {
  const [head = '', ...body] = line.split('\t');
  const [name = '', , , ...checks] = head.split(' ').map(decode);
  const [, , , , wordCount, ...rest] = body.map(decode);
  const assignments = rest.slice(Number(wordCount));
  return {
    name,
    launch: Number(name.split('/')[1]),
    inputs: checks.filter((check) => check.startsWith('i')).map((check) => check.slice(1)),
    outputs: checks
      .filter((check) => /^[os]/.test(check))
      .map((check) => ({ path: check.slice(1), isSheet: check.startsWith('s') })),
    scriptPath: rest[Number(wordCount) - 1] ?? '',
    env: Object.fromEntries(assignments.map((text) => text.split(/=(.*)/s, 2))),
  };
}

/** Bash's `printf %b`, for the escapes that can do harm. */
function decode(word: string): string {
  return word.replace(/(\\x[\da-f]{2})+|\\[nt]/g, (escapes) =>
    escapes.length === 2 ? JSON.parse(`"${escapes}"`) : Buffer.from(escapes.replaceAll('\\x', ''), 'hex').toString(),
  );
}
