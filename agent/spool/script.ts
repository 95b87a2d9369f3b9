/** How a task's script is run. */
export interface ScriptPlan {
  /** The content of its file. */
  text: string;
  /** What its `#!` names. With none, it is a bash script that sets its own options. */
  interpreter?: string[];
  /** The script, if it is one plain call that the wrapper's shell can expand just as its own shell would. */
  call?: { program: string; line: string };
}

export function planScript(script: string, variables: Map<string, string>): ScriptPlan {
  // As the kernel reads it: a program, and the rest as one argument.
  const [, program, argument] = /^#![ \t]*(\S+)[ \t]*(.*)/.exec(script) ?? [];
  // On the same line, so that bash's messages give the author's line numbers.
  if (!program) return { text: `set -euo pipefail; ${script}`, call: plainCall(script.trim(), variables) };

  const interpreter = argument?.trim() ? [program, argument.trim()] : [program];
  const isBash = /\/(env (-S )?)?bash( |$)/.test(interpreter.join(' '));
  return { text: isBash ? `set -euo pipefail; ${script}` : script, interpreter };
}

const VARIABLE = /\$(\w+)|\$\{(\w+)\}/g;
const PLAIN_CALL = /^(\w[\w.+-]*)(?: (?:[\w ./,:=@%+-]|"[\w ./,:=@%+-]*"|'[\w ./,:=@%+-]*')*)?$/;
const REDIRECTIONS = / (?:[12]?>>?|<) ?(?=[\w./"'%])| 2>&1(?= |$)/g;
const KEYWORDS = /^(time|coproc|if|then|else|elif|fi|for|in|select|while|until|do|done|case|esac|function)$/;
const MAX_CALL_LENGTH = 1000;

/** Words, quotes, redirections and the launch's own variables, and nothing that could tell one shell from another. */
function plainCall(line: string, variables: Map<string, string>): ScriptPlan['call'] {
  if (line.length > MAX_CALL_LENGTH) return undefined;
  const bare = line.replace(VARIABLE, (whole, name, braced) => (variables.has(name ?? braced) ? '%' : whole));
  const program = PLAIN_CALL.exec(bare.replace(REDIRECTIONS, ' '))?.[1];
  return program && !KEYWORDS.test(program) ? { program, line } : undefined;
}
