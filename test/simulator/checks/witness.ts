import type { Disk } from '../site/disk.ts';
import type { LaunchRecord } from '../site/record.ts';
import type { Catalog } from '../users/catalog.ts';
import { INPUT, LIMITS, type Program } from '../users/spec.ts';
import type { Row } from '../users/values.ts';
import { WORKDIR, type World } from '../world/world.ts';
import type { Model } from './model.ts';

/** What really happened on a compute node, whatever the log says. */
export interface RealTry {
  launch: number;
  node: string;
  try: number;
  program: Program;
  inputVersion: number | undefined;
  signals: string[];
  /** The table that it produced. */
  rows?: Row[];
  /** `crashed` is a fault that killed its wrapper, and `deleted` the agent's doing. */
  end?: 'succeeded' | 'failed' | 'crashed' | 'deleted';
}

/** Stands on the compute nodes, and checks each command as it starts. */
export class Witness {
  readonly tries = new Map<number, RealTry>();

  constructor(
    private readonly world: World,
    private readonly disk: Disk,
    private readonly catalog: Catalog,
    private readonly model: Model,
  ) {}

  started({ launch, env, scriptPath }: LaunchRecord): RealTry {
    const { world, disk } = this;
    const script = disk.file(scriptPath)?.text ?? '';
    const number = /^set -euo pipefail; work (\d+)$/.exec(script)?.[1];
    world.expect(number, '9: a script is never rewritten', () => script);
    const real: RealTry = {
      ...{ launch, node: env.HEADWATER_NODE ?? '', try: Number(env.HEADWATER_TRY), signals: [] },
      program: this.catalog.lookUp<Program>(number ?? '0'),
      inputVersion: disk.file(`${WORKDIR}/${INPUT}`)?.version,
    };
    this.#checkAlone(real);
    this.tries.set(launch, real);
    world.count('try');

    const offer = this.model.offers.get(launch);
    const name = () => `launch ${launch}, try ${real.try} of ${real.node}`;
    world.expect(offer, '3: only an open launch starts', name);
    const isIntact = env.VALUE === offer?.env.VALUE && env.CELL === offer?.env.CELL;
    world.expect(isIntact, '9: values arrive as they were given', () => JSON.stringify([env, offer?.env]));
    world.expect(real.program === offer?.task.program, '10: a try runs the present script', name);
    return real;
  }

  deleted({ launch, node }: RealTry): void {
    const isWanted = this.model.offers.get(launch)?.isKilled;
    this.world.expect(isWanted, '5: only an operator has a job killed', () => `launch ${launch}, of ${node}`);
  }

  /** The try that the log now has for that node, if it really started. */
  tryOf(id: string): RealTry | undefined {
    return this.tries.get(this.model.node(id).making?.stamp ?? 0);
  }

  #checkAlone(real: RealTry): void {
    const { world } = this;
    const { limit } = real.program;
    let sharers = 1;
    for (const other of this.tries.values()) {
      if (limit && !other.end && other.program.limit === limit) sharers++;
      if (other.node !== real.node) continue;
      const both = () => `${real.node}: launches ${other.launch} and ${real.launch}`;
      world.expect(other.try !== real.try, '2: no try starts twice', both);
      world.expect(other.end, '2: tries never overlap', both);
    }
    world.expect(!limit || sharers <= LIMITS[limit], '3: limits hold', () => `${sharers} tries in ${limit}`);
  }
}
