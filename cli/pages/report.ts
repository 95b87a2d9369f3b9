import { writeFile } from 'node:fs/promises';
import { Refusal } from '../../shared/refusal.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { reportOf } from '../../shared/views/page/report.ts';
import { createStory, extendStory } from '../../shared/views/page/story.ts';
import { foldLog } from '../../shared/views/past.ts';
import { surroundingsOf } from '../../shared/views/surroundings.ts';
import { renderReport } from '../../web/report/document.tsx';
import { print, printLines } from '../terminal/print.ts';
import { readAsset } from './assets.ts';

export async function writeReport(
  backend: Backend,
  runId: string,
  { output = `${runId}.report.html`, attempt }: { output?: string; attempt?: number },
): Promise<void> {
  const story = createStory();
  const state = await foldLog(backend, runId, attempt, (commit) => extendStory(story, commit));
  const report = reportOf({ state, story }, await surroundingsOf(backend, state.facts));
  const html = renderReport(report, readAsset('report.css'));
  if (output === '-') return print([html]);
  await writeFile(output, html).catch((error: Error) => {
    throw new Refusal({ cause: `cannot write the report (${error.message})`, remedy: 'Name another file with -o.' });
  });
  await printLines([output]);
}
