import { chmodSync } from 'node:fs';
import { bundle } from '../bundle.ts';

const outfile = 'dist/agent/headwater-agent.mjs';
await bundle({ entryPoints: ['cli/cloud/agent-main.ts'], outfile });
chmodSync(outfile, 0o755);
