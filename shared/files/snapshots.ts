import { readFileSync } from 'node:fs';
import type { Snapshots } from '../services/ports.ts';
import { replaceFile } from './durable.ts';
import type { Layout } from './layout.ts';
import { ifExists } from './missing.ts';
import { decodeLine, encodeLine } from './segments.ts';

export function createFileSnapshots(layout: Layout): Snapshots {
  return {
    async load(runId) {
      const path = layout.part(runId, 'snapshot.json');
      const bytes = ifExists(() => readFileSync(path));
      return bytes && decodeLine(bytes, path, 0);
    },
    async save(runId, snapshot) {
      replaceFile(layout.part(runId, 'snapshot.json'), encodeLine(snapshot));
    },
  };
}
