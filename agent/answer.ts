import { systemClock } from '../shared/clock.ts';
import type { OutputChunk, OutputRead, Question, Response } from '../shared/protocol/questions.ts';
import { type Bounds, takeLook } from './look.ts';
import { outputPath, runFolder } from './spool/layout.ts';
import { readOutput } from './spool/output.ts';
import { systemFiles } from './system-files.ts';

/** Answers from the site's files, and changes nothing. Rejects if it could not find out. */
export async function answerQuestion<Asked extends Question>(
  question: Asked,
  { root, spool, bounds }: { root: string; spool: string; bounds?: Bounds },
): Promise<Response<Asked>> {
  const response =
    question.kind === 'look'
      ? await takeLook(question.look, { files: systemFiles, clock: systemClock, root, bounds, isPatient: false })
      : question.reads.map((read) => chunkOf(runFolder(spool, question.uid), read));
  return response as Response<Asked>;
}

function chunkOf(folder: string, { launch, stream, offset, maxBytes }: OutputRead): OutputChunk {
  const { bytes, start, size } = readOutput(systemFiles, outputPath(folder, Number(launch), stream), offset, maxBytes);
  return { base64: bytes.toString('base64'), next: start + bytes.length, size };
}
