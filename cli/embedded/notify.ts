import type { Notice } from '../../shared/protocol/commands.ts';

const TIMEOUT_MS = 60_000;

/** Gives a notice to the site file's `notify_command`: its text on standard input, and the rest in variables. */
export async function runNotifyCommand(command: string, notice: Notice): Promise<void> {
  const { execa } = await import('execa');
  await execa('bash', ['-euo', 'pipefail', '-c', command], {
    input: `${notice.subject}\n${notice.text}\n`,
    timeout: TIMEOUT_MS,
    env: {
      HEADWATER_RUN: notice.run,
      HEADWATER_NODE: notice.node ?? '',
      HEADWATER_NOTICE: notice.on,
      HEADWATER_SUBJECT: notice.subject,
    },
  });
}
