import { rmSync } from 'node:fs';
import { expect } from 'vitest';
import { test } from '../support/workspace.ts';

test("an embedded run's deleted trace is rebuilt from its log", async ({ workspace }) => {
  workspace.workflow('tasks: { only: { run: "true" } }');
  await workspace.run();
  const folder = `.headwater/runs/${workspace.id}`;
  const trace = workspace.read(`${folder}/trace.tsv`);
  for (const name of ['trace.tsv', 'attempts']) rmSync(workspace.path(`${folder}/${name}`), { recursive: true });

  await workspace.output('rebuild', workspace.id);
  expect(workspace.read(`${folder}/trace.tsv`)).toBe(trace);
  expect((await workspace.headwater('rebuild', 'unknown')).exitCode).toBe(2);
});
