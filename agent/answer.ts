import { hostname } from 'node:os';
import { sleep, systemClock } from '../shared/clock.ts';
import type { Seen, WantedSheet } from '../shared/protocol/look.ts';
import type { LookQuestion, OutputChunk, OutputRead, Question, Response } from '../shared/protocol/questions.ts';
import { LOOK_AGAIN_MS, mayShowLate, type Viewpoint } from './late-writes.ts';
import { type Bounds, NotYetVisible, takeLook } from './look.ts';
import { outputPath, runFolder } from './spool/layout.ts';
import { readOutput } from './spool/output.ts';
import { systemFiles } from './system-files.ts';

interface Place {
  root: string;
  spool: string;
  bounds?: Bounds;
}

/** Answers from the site's files, and changes nothing. Rejects if it could not find out. */
export async function answerQuestion<Asked extends Question>(question: Asked, place: Place): Promise<Response<Asked>> {
  const response =
    question.kind === 'look'
      ? await answerLook(question, place, { files: systemFiles, clock: systemClock, host: hostname() })
      : question.reads.map((read) => chunkOf(runFolder(place.spool, question.uid), read));
  return response as Response<Asked>;
}

export async function answerLook({ look, patience }: LookQuestion, place: Place, here: Viewpoint): Promise<Seen> {
  const isPatient = (sheet: WantedSheet) =>
    patience !== undefined &&
    mayShowLate(here, runFolder(place.spool, patience.uid), sheet, patience.waits * LOOK_AGAIN_MS);
  try {
    return await takeLook(look, { ...here, ...place, isPatient });
  } catch (error) {
    if (!(error instanceof NotYetVisible)) throw error;
    await sleep(here.clock, LOOK_AGAIN_MS);
    return { sheets: {}, files: {} };
  }
}

function chunkOf(folder: string, { launch, stream, offset, maxBytes }: OutputRead): OutputChunk {
  const { bytes, start, size } = readOutput(systemFiles, outputPath(folder, Number(launch), stream), offset, maxBytes);
  return { base64: bytes.toString('base64'), next: start + bytes.length, size };
}
