import type { Command } from 'commander';
import type { Control } from '../../shared/protocol/commands.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { openBackend } from '../backend.ts';
import { withExamples } from '../example.ts';
import { executorOption, paramOption, wholeNumber } from './flags.ts';

export function addRunCommands(program: Command): void {
  const run = program
    .command('run')
    .description('Start a run and follow it')
    .argument('<workflow>', 'a file in YAML, JSON or TypeScript, or the name of a pushed workflow')
    .option('--id <run>', "the run's id; one that exists is refused")
    .option('--site <name>', "the deployment's site, if it has more than one")
    .action(async (file, flags, command) => (await import('../runs/run.ts')).run(file, flags, command));
  withExamples(
    withAttemptFlags(run),
    'run pipeline.yaml -p sheet=samples.csv -j 8',
    'run pipeline.yaml --executor sge',
  );

  const resume = program
    .command('resume')
    .description('Carry on an interrupted attempt, or start the next and reuse what still holds')
    .argument('<run>')
    .option('--file <file>', "read this workflow, not the run's own file")
    .option('--strict', 'refuse if a done node would run again')
    .option('--fresh', 'drop all results, and run every node again')
    .action(async (runId, flags, command) => (await import('../runs/resume.ts')).resume(runId, flags, command));
  withAttemptFlags(resume).option('--no-keep-going', 'undo an earlier --keep-going');
  withExamples(resume, 'resume batch-7 --dry-run', 'resume batch-7 -p quality=30');

  program
    .command('serve <run>', { hidden: true })
    .action(async (runId, _, command) => (await import('../runs/resume.ts')).serveDetached(runId, command));
  addOperatorCommands(program);
}

function withAttemptFlags(command: Command): Command {
  return command
    .addOption(paramOption())
    .option('-j, --cores <count>', 'how many cores local work may use (default: all)', wholeNumber)
    .addOption(executorOption('where commands run (default: as the site file says, or local)'))
    .option('--config <file>', 'the site file')
    .option('--keep-going', 'after a failure, go on with all that does not depend on it')
    .option('--dry-run', 'print what would run and why, and run nothing')
    .option('--json', 'print the dry run as JSON')
    .option('--detach', "print the run's id, and leave it running");
}

function addOperatorCommands(program: Command): void {
  const declare = (usage: string, description: string, example: string): Command =>
    withExamples(program.command(usage).description(description), example).option(
      '--reason <text>',
      'why, for the trace',
    );
  const control = (command: Command, runId: string, wanted: Control): Promise<void> =>
    answer(command, (backend, { operate }) => operate(backend, runId, wanted, command.opts().reason));

  declare('cancel <run>', 'Stop a run: kill what runs, and start nothing more', 'cancel batch-7')
    .option('--drain', 'let what runs end by itself')
    .action((runId, { drain }, command) => control(command, runId, { kind: 'cancel', drain }));

  const plain = [
    ['hold', 'Keep nodes, or the whole run, from starting', "hold gfs-00 'post.*' --reason 'disk is full'"],
    ['release', 'Lift the hold on nodes, or every hold', 'release gfs-00'],
    ['kill', 'Kill running nodes, without a retry', "kill batch-7 'align[S01_1]'"],
    ['complete', 'Count nodes as done, without running them', "complete gfs-00 fetch --reason 'copied by hand'"],
  ] as const;
  for (const [kind, description, example] of plain) {
    declare(`${kind} <run> [nodes...]`, description, example).action((runId, nodes, _, command) =>
      control(command, runId, { kind, nodes }),
    );
  }
  declare('rerun <run> [nodes...]', 'Run nodes again; with none named, those that failed', 'rerun gfs-00 plot')
    .option('--downstream', 'also redo the done nodes that depend on them')
    .action((runId, nodes, { downstream }, command) => control(command, runId, { kind: 'rerun', nodes, downstream }));
  declare(
    'signal <run> <node> <name> [value]',
    'Set an event (no value, "set" or "clear"), a meter (an integer) or a label (other text)',
    'signal gfs-00 model hour 12',
  ).action((runId, node, name, value, _, command) => control(command, runId, { kind: 'signal', node, name, value }));
  declare('reload <run>', "Give a live run's unstarted and failed nodes the file's new definitions", 'reload gfs-00')
    .option('--file <file>', "read this workflow, not the run's own file")
    .action((runId, { file, reason }, command) =>
      answer(command, (backend, { reload }) => reload(backend, runId, file, reason)),
    );
}

type Operations = typeof import('../runs/operate.ts');

async function answer(
  command: Command,
  act: (backend: Backend, operations: Operations) => Promise<string>,
): Promise<void> {
  const [backend, operations, { printLines }] = await Promise.all([
    openBackend(command),
    import('../runs/operate.ts'),
    import('../terminal/print.ts'),
  ]);
  await printLines([await act(backend, operations)]);
}
