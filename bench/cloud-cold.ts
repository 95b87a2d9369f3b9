import { seal, unseal } from '../shared/aws/envelope.ts';
import { openDeployment } from '../shared/aws/stacks.ts';

// Prints the seconds that the built control function takes, in a new process, to load and judge one command.
// Nothing is written: the command is a dry run.

const [stack = '', runId] = process.argv.slice(2);
process.env.HEADWATER_SETTINGS = JSON.stringify(await openDeployment(stack));
const { bucket } = await import('../functions/wiring.ts');
const request = { id: 'cold', who: 'bench', dryRun: true, command: { kind: 'hold', nodes: [] } };
const event = await seal(bucket, '', { kind: 'request', runId, request });

const { handler } = await import(new URL('../dist/functions/control.mjs', import.meta.url).href);
const startMs = performance.now();
const envelope = await handler(event);
const seconds = (performance.now() - startMs) / 1000;

const reply = (await unseal(bucket, '', envelope)) as { kind: string };
if (reply.kind === 'refused') throw new Error(`The run was not live: ${JSON.stringify(reply)}`);
console.log(seconds);
