import { defineConfig } from 'vitest/config';

const ALONE = 'test/**/*.alone.test.ts';
// Most tests wait for real processes, and a loaded machine must not fail them.
const patience = { testTimeout: 180_000, hookTimeout: 180_000, expect: { poll: { timeout: 120_000, interval: 50 } } };

export default defineConfig({
  test: {
    maxWorkers: 3,
    projects: [
      { test: { ...patience, name: 'together', include: ['test/**/*.test.ts'], exclude: [ALONE] } },
      // These stop a scheduler that the others use.
      { test: { ...patience, name: 'alone', include: [ALONE], sequence: { groupOrder: 1 } } },
    ],
  },
});
