import { type BuildOptions, build } from 'esbuild';

/** The folders of the libraries that have gone into a bundle. */
export const bundledPackages = new Set<string>();

/** Bundles for Node, with every library inside: one file loads far sooner than a tree of modules. */
export async function bundle(options: BuildOptions): Promise<void> {
  const { metafile } = await build({
    bundle: true,
    platform: 'node',
    target: 'node20.19',
    format: 'esm',
    mainFields: ['module', 'main'],
    loader: { '.sh': 'text' },
    // esbuild finds its own binary at run time, so it cannot be bundled.
    external: ['esbuild'],
    // Libraries written as CommonJS call `require` for Node's own modules.
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
    },
    logLevel: 'warning',
    ...options,
    metafile: true,
  });
  for (const input of Object.keys(metafile.inputs)) {
    const folder = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0];
    if (folder) bundledPackages.add(folder);
  }
}
