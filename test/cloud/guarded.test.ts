import { describe } from 'vitest';

// These share one deployment, which is slow to make, and mostly wait, so they run at once.
describe.concurrent('with IAM enforced', async () => {
  await import('./guarded/access.ts');
  await import('./guarded/alarms.ts');
  await import('./guarded/login-node.ts');
  await import('./guarded/runs.ts');
  await import('./guarded/triggers.ts');
});
