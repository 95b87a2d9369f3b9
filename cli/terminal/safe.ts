/** Control characters, and the marks that reorder the text around them. */
const UNSAFE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

const NAMED: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Text as one line that a terminal can only show. */
export function safeLine(text: string): string {
  return text.replace(UNSAFE, spell);
}

/** The same, but it keeps its lines and tabs. JSON stays valid, and keeps its meaning. */
export function safeText(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNSAFE, (mark) => (mark === '\n' || mark === '\t' ? mark : spell(mark)));
}

function spell(mark: string): string {
  const hex = mark.charCodeAt(0).toString(16);
  return NAMED[mark] ?? (mark < ' ' ? `\\x${hex.padStart(2, '0')}` : `\\u${hex.padStart(4, '0')}`);
}
