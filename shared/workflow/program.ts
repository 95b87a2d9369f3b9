import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type BuildFailure, build, type Plugin } from 'esbuild';
import { importModule } from '../import-module.ts';
import { Refusal } from '../refusal.ts';
import * as builder from './builder.ts';

/** Runs a TypeScript or JavaScript file, and gives the workflow that it exports as JSON. */
export async function runProgram(file: string): Promise<string> {
  const code = await bundleProgram(file);
  let json: string | undefined;
  try {
    // A data URL is loaded once for each text, and the program may read files that have changed.
    const url = `data:text/javascript,${encodeURIComponent(`${code}\n// ${++programsRun}`)}`;
    json = JSON.stringify((await importModule(url)).default);
  } catch (error) {
    const cause = `the program failed: ${String(error).replace(/data:text\S+/g, file)}`;
    throw new Refusal({ place: file, cause, remedy: 'Mend it; nothing was started.' });
  }
  if (json !== undefined) return json;
  throw new Refusal({ place: file, cause: 'it exports no workflow', remedy: 'End it with `export default flow`.' });
}

let programsRun = 0;

async function bundleProgram(file: string): Promise<string> {
  const absolute = resolve(file);
  const url = JSON.stringify(pathToFileURL(absolute));
  try {
    const { outputFiles } = await build({
      entryPoints: [absolute],
      bundle: true,
      write: false,
      platform: 'node',
      format: 'esm',
      target: `node${process.versions.node}`,
      logLevel: 'silent',
      plugins: [ownBuilder],
      banner: { js: `const require = process.getBuiltinModule('node:module').createRequire(${url});` },
      define: {
        'import.meta.url': url,
        'import.meta.filename': JSON.stringify(absolute),
        'import.meta.dirname': JSON.stringify(dirname(absolute)),
      },
    });
    return outputFiles[0]?.text ?? '';
  } catch (error) {
    const { errors } = error as Partial<BuildFailure>;
    if (!errors) throw error;
    throw new Refusal(
      errors.map(({ text, location }) => ({
        place: location ? `${location.file}:${location.line}:${location.column + 1}` : file,
        cause: text,
        remedy: 'Mend it; nothing was started.',
      })),
    );
  }
}

/** Answers `import ... from 'headwater'` with the builder in this process, so the package need not be installed there. */
const ownBuilder: Plugin = {
  name: 'headwater',
  setup(build) {
    Object.assign(globalThis, { [Symbol.for('headwater')]: builder });
    const contents = `export const { ${Object.keys(builder)} } = globalThis[Symbol.for('headwater')];`;
    build.onResolve({ filter: /^headwater$/ }, ({ path }) => ({ path, namespace: 'headwater' }));
    build.onLoad({ filter: /^/, namespace: 'headwater' }, () => ({ contents }));
  },
};
