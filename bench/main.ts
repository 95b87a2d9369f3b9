import { availableParallelism, cpus } from 'node:os';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { Bench } from './harness.ts';

// npm run bench -- [SECTION]... [WFFORMAT.json]... [--repeats N] [--quick]

const SECTIONS: Record<string, () => Promise<(bench: Bench) => Promise<void>>> = {
  peers: async () => (await import('./peers.ts')).peers,
  scale: async () => (await import('./scale.ts')).scale,
  'scale-deployed': async () => (await import('./scale.ts')).scaleDeployed,
  features: async () => (await import('./features.ts')).features,
  page: async () => (await import('./page.ts')).page,
  cluster: async () => (await import('./cluster.ts')).cluster,
  cloud: async () => (await import('./cloud.ts')).cloud,
  waiting: async () => (await import('./cloud.ts')).waiting,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { quick: { type: 'boolean', default: false }, repeats: { type: 'string', default: '3' } },
});
const files = positionals.filter((word) => word.endsWith('.json'));
const named = positionals.filter((word) => !files.includes(word));
const unknown = named.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknown) throw new Error(`There is no section "${unknown}". Choose from ${Object.keys(SECTIONS).join(', ')}.`);

const typedIn = process.env.INIT_CWD ?? '.';
const bench = new Bench({
  quick: values.quick,
  repeats: Number(values.repeats),
  files: files.map((file) => resolve(typedIn, file)),
});
console.log(
  `${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}, medians of ${bench.repeats}`,
);
try {
  for (const [name, load] of Object.entries(SECTIONS)) {
    if (named.length > 0 && !named.includes(name)) continue;
    console.log(`\n${name}`);
    await (await load())(bench);
  }
} finally {
  bench.close();
}
console.log(bench.missed.length > 0 ? `\nGoals missed:\n  ${bench.missed.join('\n  ')}` : '\nEvery goal was met.');
