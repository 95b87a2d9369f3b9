/** A trigger's key, such as `runs/{flowcell}/*.csv`. `{name}` and `*` each stand for some text with no slash. */
export interface KeyPattern {
  /** The fixed text before, between and after the gaps. */
  texts: string[];
  /** Each gap's name. That of a `*` is empty. */
  names: string[];
}

export function parseKeyPattern(key: string): KeyPattern {
  const parts = key.split(/(\{[A-Za-z_][\w-]*\}|\*)/);
  return {
    texts: parts.filter((_, index) => index % 2 === 0),
    names: parts.filter((_, index) => index % 2 === 1).map((gap) => gap.slice(1, -1)),
  };
}

/**
 * What the key has in each named gap, if it fits. A gap takes as little as it can, so one pass decides: a regular
 * expression could be kept busy for minutes by whoever names an object.
 */
export function matchKey({ texts: [head = '', ...tails], names }: KeyPattern, key: string) {
  if (!key.startsWith(head)) return undefined;
  const found = new Map<string, string>();
  let from = head.length;
  for (const [index, name] of names.entries()) {
    const tail = tails[index] ?? '';
    const to = index === names.length - 1 ? key.length - tail.length : key.indexOf(tail, from + 1);
    const value = key.slice(from, to);
    if (to <= from || value.includes('/') || !key.startsWith(tail, to)) return undefined;
    if ((found.get(name) ?? value) !== value) return undefined;
    if (name) found.set(name, value);
    from = to + tail.length;
  }
  return from === key.length ? found : undefined;
}

/** The keys that an event may mean. AWS does not say whether it URL-encodes them for EventBridge; its emulators differ. */
export function spellingsOf(written: string): string[] {
  try {
    return [...new Set([written, decodeURIComponent(written), decodeURIComponent(written.replaceAll('+', ' '))])];
  } catch {
    // What cannot be decoded was not encoded.
    return [written];
  }
}
