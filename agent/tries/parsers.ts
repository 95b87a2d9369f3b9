export { compileAddition } from '../../shared/workflow/addition.ts';
export { parseNeed } from '../../shared/workflow/need.ts';
