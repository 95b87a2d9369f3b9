import { hostname, userInfo } from 'node:os';
import type { Command, Request } from '../../shared/protocol/commands.ts';
import { newUid } from '../../shared/run-id.ts';

export function newRequest(command: Command, reason?: string): Request {
  return { id: newUid(), who: whoAmI(), reason, command };
}

export function whoAmI(): string {
  return `${userName()}@${hostname()}`;
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container often runs under a number that its /etc/passwd lacks.
    return `uid ${process.getuid?.()}`;
  }
}
