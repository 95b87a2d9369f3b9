import { readFileSync } from 'node:fs';
import type { Plugin } from 'esbuild';

/** A bug put in on purpose: in `file`, the expression `sound` gives way to `broken`. `check` is what catches it. */
export interface Sabotage {
  bug: string;
  file: string;
  sound: string;
  broken: string;
  check: string;
}

export const SABOTAGES: Sabotage[] = [
  {
    bug: 'a write that failed is acknowledged',
    file: 'shared/services/advance.ts',
    sound: 'log.append(commit)',
    broken: "log.append(commit).catch(() => 'appended')",
    check: '1: an accepted command is in the log',
  },
  {
    bug: 'a withdrawal does not notice that it lost the claim',
    file: 'agent/spool/claims.ts',
    sound: 'files.create(statusPath(folder, launch), WITHDRAWN)',
    broken: 'files.create(statusPath(folder, launch), WITHDRAWN) || true',
    check: '2: a try that started is not offered again',
  },
  {
    bug: 'one met need is enough',
    file: 'shared/run/gates.ts',
    sound: 'gate.met === gate.size',
    broken: 'gate.met > 0 || gate.size === 0',
    check: '3: needs are met',
  },
  {
    bug: 'limits are ignored',
    file: 'shared/run/decide/launch.ts',
    sound: '!hasRoom(state, queue)',
    broken: 'false',
    check: '3: limits hold',
  },
  {
    bug: 'request ids are forgotten',
    file: 'shared/run/decide/request.ts',
    sound: 'earlier !== undefined',
    broken: "earlier !== undefined && command.kind === 'start'",
    check: '4: a request is carried out once',
  },
  {
    bug: 'an agent kills what it adopts',
    file: 'agent/tries/try.ts',
    sound: 'executor.follow(this)',
    broken: '(executor.follow(this), this.#isOffered || executor.kill(this))',
    check: '5: only an operator has a job killed',
  },
  {
    bug: 'a submit with no answer is taken for a refusal',
    file: 'agent/executors/cluster/submitter.ts',
    sound: "outcome.kind === 'unknown'",
    broken: 'false',
    check: '6: only a failure fails',
  },
  {
    bug: 'the trace is stamped as it is written',
    file: 'shared/trace/rows.ts',
    sound: 'atUs + index',
    broken: 'Math.round(performance.now() * 1000)',
    check: '7: the trace is the log',
  },
  {
    bug: 'sweep sends no ping, so a lost order stays lost',
    file: 'shared/services/sweep.ts',
    sound: 'sites.send(summary.site, pingOf(summary))',
    broken: 'undefined',
    check: '8: the run ends',
  },
  {
    bug: "a value's backslashes reach the shell as they are",
    file: 'agent/spool/record.ts',
    sound: '/[^ -[\\]-~]+/g',
    broken: '/[^ -~]+/g',
    check: '9: values arrive as they were given',
  },
  {
    bug: 'a newer upstream result goes unnoticed',
    file: 'shared/run/decide/upstream.ts',
    sound: 'latest.stamp > result.recipe.id',
    broken: 'false',
    check: '10: a reused result has the same upstream',
  },
  {
    bug: 'a changed input goes unnoticed',
    file: 'shared/run/decide/changes.ts',
    sound: 'files[path] === inputs?.[path]',
    broken: 'true',
    check: '10: a reused result has the same input',
  },
];

/** Builds all of the bugs into one bundle, where `globalThis.sabotage` picks one by its index. */
export const saboteur: Plugin = {
  name: 'saboteur',
  setup(build) {
    const filter = new RegExp(`/(${SABOTAGES.map(({ file }) => file).join('|')})$`);
    build.onLoad({ filter }, ({ path }) => {
      let contents = readFileSync(path, 'utf8');
      for (const [index, { file, sound, broken }] of SABOTAGES.entries()) {
        if (!path.endsWith(file)) continue;
        if (!contents.includes(sound)) throw new Error(`${file} no longer has "${sound}". Update the sabotage.`);
        contents = contents.replace(sound, () => `(globalThis.sabotage === ${index} ? ${broken} : ${sound})`);
      }
      return { contents, loader: 'ts' };
    });
  },
};
