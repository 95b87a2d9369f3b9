import { fileURLToPath } from 'node:url';

export const headwaterBin = fileURLToPath(new URL('../../dist/cli/headwater.js', import.meta.url));
