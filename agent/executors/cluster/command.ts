import { execa } from 'execa';

export interface CommandResult {
  /** None if it could not start, was killed or ran past its deadline. */
  exitCode?: number;
  stdout: string;
  /** All that it said, on one line, for people to read. */
  text: string;
}

/** Never rejects. */
export type RunCommand = (file: string, args: string[]) => Promise<CommandResult>;

/** These would filter a listing or change its form, and a job that is filtered out looks lost. */
const USER_DEFAULTS = /^(SQUEUE|SCANCEL|SACCT)_/;
const MAX_TEXT_LENGTH = 500;

/** Runs a scheduler's commands with exactly this environment, which a scheduler may record and pass to jobs. */
export function commandRunner(environment: NodeJS.ProcessEnv, timeoutMs: number, stopped?: AbortSignal): RunCommand {
  const env = Object.fromEntries(Object.entries(environment).filter(([name]) => !USER_DEFAULTS.test(name)));
  return async (file, args) => {
    if (stopped?.aborted) return { stdout: '', text: 'the agent is stopping' };
    // Sites wrap these commands in scripts, whose children would outlive a kill and hold the pipes open. So each
    // command gets a process group, which also keeps a Ctrl-C at the terminal from cutting a submit short.
    const child = execa(file, args, {
      env,
      extendEnv: false,
      stdin: 'ignore',
      detached: true,
      reject: false,
      stripFinalNewline: false,
    });
    let isLate = false;
    const giveUp = () => {
      isLate = true;
      killGroup(child.pid);
    };
    const deadline = setTimeout(giveUp, timeoutMs);
    stopped?.addEventListener('abort', giveUp);
    const { exitCode, stdout = '', stderr = '', shortMessage, code } = await child;
    clearTimeout(deadline);
    stopped?.removeEventListener('abort', giveUp);

    if (isLate) return { stdout, text: `${file} gave no answer in ${timeoutMs / 1000} s` };
    if (code === 'ENOENT') return { stdout, text: `${file} is not on the PATH` };
    const said = `${stderr} ${stdout.slice(0, MAX_TEXT_LENGTH)}`.replace(/\s+/g, ' ').trim();
    return { exitCode, stdout, text: (said || shortMessage || `${file} printed nothing`).slice(0, MAX_TEXT_LENGTH) };
  };
}

export function outputOf({ exitCode, stdout, text }: CommandResult): string {
  if (exitCode !== 0) throw new Error(text);
  return stdout;
}

function killGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, 'SIGKILL');
  } catch {
    // It ended just now.
  }
}
