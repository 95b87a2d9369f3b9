export { key, runId, taskRef, workflow } from '../shared/workflow/builder.ts';
export type * from '../shared/workflow/builder-types.ts';
export { type Driver, openDriver } from './driver.ts';
