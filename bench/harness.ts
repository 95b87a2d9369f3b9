import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { headwaterBin } from '../test/support/bin.ts';

export interface BenchOptions {
  /** Small sizes, to see that the benchmark works. Its figures say little. */
  quick: boolean;
  repeats: number;
  /** WfFormat files to time in place of the made shapes of middling size. */
  files: string[];
}

export interface Timing {
  seconds: number;
  stdout: string;
}

export interface CommandOptions {
  cwd: string;
  env?: Record<string, string>;
}

export type Goal = { atMost: number } | { atLeast: number };

/** What every section of the benchmark times and reports with. */
export class Bench implements BenchOptions {
  readonly quick: boolean;
  readonly repeats: number;
  readonly files: string[];
  readonly missed: string[] = [];
  readonly #scratch = mkdtempSync(join(tmpdir(), 'headwater-bench-'));
  #folders = 0;

  constructor({ quick, repeats, files }: BenchOptions) {
    this.quick = quick;
    this.repeats = repeats;
    this.files = files;
  }

  /** A new, empty folder. None is removed before the end: ext4 is slow to create files just after many were deleted. */
  folder(): string {
    const folder = join(this.#scratch, String(++this.#folders));
    mkdirSync(folder);
    return folder;
  }

  /** Whole-process time, start-up included. Throws if the command fails. */
  async time([file = '', ...words]: string[], { cwd, env }: CommandOptions): Promise<Timing> {
    const startMs = performance.now();
    const { stdout } = await execa(file, words, { cwd, env, stdin: 'ignore', maxBuffer: 2 ** 29 });
    return { seconds: (performance.now() - startMs) / 1000, stdout };
  }

  headwater(words: string[], options: CommandOptions): Promise<Timing> {
    return this.time([process.execPath, headwaterBin, ...words], options);
  }

  /** The same, with the most memory that the process ever had. */
  async weigh(words: string[], options: CommandOptions): Promise<Timing & { peakMb: number }> {
    const file = join(this.folder(), 'peak');
    const probe = fileURLToPath(new URL('peak.cjs', import.meta.url));
    const env = { ...options.env, HEADWATER_BENCH_PEAK: file };
    const timing = await this.time([process.execPath, '--require', probe, headwaterBin, ...words], { ...options, env });
    return { ...timing, peakMb: Number(readFileSync(file, 'utf8')) / 1024 };
  }

  /** The median of `repeats` measurements. */
  async median(measure: () => Promise<number>): Promise<number> {
    const values = [];
    for (let round = 0; round < this.repeats; round++) values.push(await measure());
    return medianOf(values);
  }

  report(name: string, value: number, unit: string, goal?: Goal): void {
    const isMet = !goal || ('atMost' in goal ? value <= goal.atMost : value >= goal.atLeast);
    const bound = goal && ('atMost' in goal ? `at most ${goal.atMost}` : `at least ${goal.atLeast}`);
    if (!isMet) this.missed.push(name);
    const shown = value >= 100 || Number.isInteger(value) ? Math.round(value).toString() : value.toPrecision(3);
    const verdict = bound ? `${isMet ? 'met' : 'MISSED'}: ${bound}` : '';
    console.log(`  ${name.padEnd(68)} ${shown.padStart(8)} ${unit.padEnd(6)} ${verdict}`.trimEnd());
  }

  note(text: string): void {
    console.log(`  ${text}`);
  }

  close(): void {
    rmSync(this.#scratch, { recursive: true, force: true });
  }
}

export function medianOf(values: number[]): number {
  const sorted = values.toSorted((one, other) => one - other);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}
