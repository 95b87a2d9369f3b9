import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../shared/refusal.ts';
import { workflowJsonSchema } from '../../shared/workflow/json-schema.ts';
import { printLines } from '../terminal/print.ts';

export async function init(folder: string): Promise<void> {
  const files = Object.entries({
    'pipeline.yaml': STARTER,
    'samples.csv': 'sample,greeting\nS01,Hello\nS02,Bonjour\n',
    'workflow.schema.json': workflowJsonSchema(),
  }).map(([name, text]) => ({ path: join(folder, name), text }));
  const taken = files.find(({ path }) => existsSync(path));
  if (taken) {
    throw new Refusal({ cause: `${taken.path} is already there`, remedy: 'Name another folder. Nothing was written.' });
  }
  mkdirSync(folder, { recursive: true });
  for (const { path, text } of files) writeFileSync(path, text, { flag: 'wx' });
  await printLines([...files.map(({ path }) => `Wrote ${path}`), `Run it with: headwater run ${files[0]?.path}`]);
}

const STARTER = `# yaml-language-server: $schema=workflow.schema.json
name: pipeline
params:
  sheet: { type: path, default: samples.csv }
tables:
  samples: { from: "{{ params.sheet }}", key: sample }
workdir: results
tasks:
  greet:
    each: samples
    env: { WORDS: "{{ row.greeting }}" }
    outputs: { OUT: "greetings/{{ key }}.txt" }
    run: printf '%s\\n' "$WORDS" > "$OUT"
  gather:
    lists: { FILES: "{{ tasks.greet.outputs.OUT }}" }
    outputs: { OUT: all.txt }
    run: xargs -d '\\n' cat < "$FILES" > "$OUT"
`;
