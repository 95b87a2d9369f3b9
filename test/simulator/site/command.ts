import type { RealTry } from '../checks/witness.ts';
import { additionOf, needText } from '../users/document.ts';
import { MAKER } from '../users/spec.ts';
import { anyRows, anyValue, sheetOf } from '../users/values.ts';
import type { LaunchRecord } from './record.ts';
import type { Wrapper } from './wrapper.ts';

/** Does what a task's script says: signals, adds, waits, writes its outputs, and now and then fails. */
export async function runCommand(wrapper: Wrapper, record: LaunchRecord, real: RealTry): Promise<number> {
  const { world, disk, catalog } = wrapper.host;
  const { random } = world;
  const { program } = real;
  const signal = (kind: 'event' | 'meter' | 'label', name: string, value: string | number) => {
    real.signals.push(`${kind} ${name} ${value}`);
    wrapper.say(kind, name, value);
  };

  await wrapper.pause(1000);
  if (program.signals) {
    if (random.chance(0.9)) signal('event', 'ready', 'set');
    signal('label', 'note', anyValue(random));
    await wrapper.pause(1000);
    for (const step of random.some([1, 2, 3])) signal('meter', 'step', step);
    if (random.chance(0.05)) signal('event', 'ready', 'clear');
  }
  // A driver may take another path each time that it runs, and may repeat itself.
  for (const brood of catalog.broodsOf(program, real.node)) {
    if (random.chance(0.1)) continue;
    const text = additionOf(catalog, brood);
    const code = await wrapper.ask('add', text);
    if (random.chance(0.1)) await wrapper.ask('add', text);
    if (code === 0 && random.chance(0.4)) await wrapper.ask('wait', `${random.pick(brood).name}\0`);
  }
  if (program.waitsFor) await wrapper.ask('wait', `${needText(program.waitsFor)}\0`);
  if (program.signals || program.adds) await wrapper.pause(1000);
  if (random.chance(program.failureRate)) return 3;

  for (const { path } of record.outputs) {
    // A reload may make a table of it later.
    if (real.node === MAKER) real.rows = anyRows(random);
    disk.putFromAfar(path, real.rows ? sheetOf('made', real.rows) : `${real.node}\n`);
  }
  return 0;
}
