import { passQuestion, serveCall } from '../serve-call.ts';

/** All that a reader may invoke: it asks a site for a task's output, and for nothing else. */
export function handler(event: unknown) {
  return serveCall(event, (call) =>
    call.kind === 'question' && call.question.kind === 'output' ? passQuestion(call) : undefined,
  );
}
