#!/usr/bin/env node
import { accessSync, constants, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { tuneEngine } from './engine.ts';

// Starts the bundled program from V8's code cache, since compiling it takes longer than a short run does. Each command
// has a cache of just the functions that it uses. The build makes the common ones; any other is made on first use, by
// whoever may write here. Without one, or with another Node's, the program is simply compiled.

const filename = `${__dirname}/program.js`;
const command = process.argv[2]?.match(/^[a-z]{1,16}$/)?.[0] ?? 'other';
const isDeployed = process.env.HEADWATER_STACK || process.argv.includes('--stack');
const tuning = tuneEngine(process.argv.slice(2));
const cache = `${__dirname}/cache/${process.versions.v8}-${command}-${tuning}${isDeployed ? '-deployed' : ''}`;

const cachedData = ignoringErrors(() => readFileSync(cache));
// The bundle is one function expression, all in ASCII.
const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
if (!cachedData || script.cachedDataRejected) process.once('exit', (code) => code === 0 && ignoringErrors(save));
script.runInThisContext()(require, filename);

function save(): void {
  mkdirSync(`${__dirname}/cache`, { recursive: true });
  accessSync(`${__dirname}/cache`, constants.W_OK);
  const draft = `${cache}.${Math.random()}`;
  writeFileSync(draft, script.createCachedData(), { flush: true });
  renameSync(draft, cache);
}

function ignoringErrors<Value>(step: () => Value): Value | undefined {
  try {
    return step();
  } catch {
    return undefined;
  }
}
