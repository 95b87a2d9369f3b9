import { type Command, InvalidArgumentError, Option } from 'commander';
import { openBackend } from '../backend.ts';
import { withExamples } from '../example.ts';
import { paramOption, wholeNumber } from './flags.ts';

export function addViewCommands(program: Command, importer: Command): void {
  withExamples(program.command('ls'), 'ls', 'ls --stack production --json')
    .description("List runs, newest first, and each site's agent")
    .option('--json', 'print JSON')
    .action(async (options, command) => (await import('../views/ls.ts')).listRuns(await openBackend(command), options));

  withExamples(program.command('status'), 'status demo', "status demo 'align*' --json")
    .description("Show a run's tasks, and the nodes that run or need attention, with their meters and labels")
    .argument('<run>')
    .argument('[node...]', 'list these nodes: ids, tasks or globs')
    .option('--all', 'list every node')
    .option('--json', 'print JSON, with every node')
    .action(async (run, nodes, options, command) =>
      (await import('../views/status.ts')).showStatus(await openBackend(command), run, nodes, options),
    );

  withExamples(program.command('why'), "why demo 'merge[S01]'")
    .description(
      'Say what a node waits for, down to the root cause, or why it failed, was skipped, reran or was reused',
    )
    .argument('<run>')
    .argument('<node>', 'an id, a task or a glob')
    .option('--json', 'print JSON')
    .action(async (run, node, options, command) =>
      (await import('../views/why.ts')).showWhy(await openBackend(command), run, node, options),
    );

  withExamples(program.command('logs'), 'logs demo model --follow', "logs demo 'align[S01_1]' --try 1 --stderr")
    .description("Print tasks' standard output and standard error")
    .argument('<run>')
    .argument('[node]', 'an id, a task or a glob (default: every node)')
    .option('-f, --follow', 'keep printing until those nodes have ended')
    .option('--try <n>', 'this try, not the latest', wholeNumber)
    .addOption(new Option('--stdout', 'only standard output').conflicts('stderr'))
    .option('--stderr', 'only standard error')
    .action(async (run, node, options, command) =>
      (await import('../views/logs.ts')).showLogs(await openBackend(command), run, node, options),
    );

  withExamples(program.command('trace'), 'trace demo --follow', 'trace demo --attempt 1 --format nextflow')
    .description("Print a run's trace: one tab-separated row for each event")
    .argument('<run>')
    .option('--attempt <n>', 'this attempt, not the latest', wholeNumber)
    .option('-f, --follow', 'render the log, and keep printing until the attempt ends')
    .addOption(
      formatOption(['headwater', 'nextflow'], "nextflow gives a row for each node, in Nextflow's columns").default(
        'headwater',
      ),
    )
    .option('--json', 'print the rows as a JSON array')
    .action(async (run, options, command) =>
      (await import('../views/trace.ts')).showTrace(await openBackend(command), run, options),
    );

  withExamples(
    program.command('graph'),
    'graph pipeline.yaml -p sheet=samples.csv',
    'graph demo --format svg > demo.svg',
  )
    .description("Draw a workflow's or a run's tasks, with each scatter as one box")
    .argument('<file|run>')
    .addOption(formatOption(['dot', 'mermaid', 'svg'], 'the language of the drawing').default('dot'))
    .addOption(paramOption())
    .option('--json', 'print the boxes and edges as JSON')
    .action(async (subject, options, command) =>
      (await import('../views/graph.ts')).showGraph(() => openBackend(command), subject, options),
    );

  withExamples(program.command('diff'), 'diff monday tuesday', 'diff demo@1 demo@3')
    .description('Compare two runs or attempts node by node: what changed, what reran, what got slower')
    .argument('<before>', 'a run, or RUN@ATTEMPT. Alone, it is compared with its previous attempt')
    .argument('[after]')
    .option('--json', 'print JSON')
    .action(async (before, after, options, command) =>
      (await import('../views/diff.ts')).showDiff(await openBackend(command), before, after, options),
    );

  withExamples(program.command('export'), 'export demo --format ecflow > demo.ecf.log', 'export demo --format pyflow')
    .description("Print a run as an ecFlow log or as its own events in JSON Lines, or write pyflow's files")
    .argument('<run>')
    .addOption(formatOption(['ecflow', 'pyflow', 'events'], 'what to make').makeOptionMandatory())
    .option('-o, --output <folder>', "where pyflow's files go (default: RUN.pyflow)")
    .action(async (run, options, command) =>
      (await import('../views/export.ts')).exportRun(await openBackend(command), run, options),
    );

  withExamples(importer.command('ecflow-log'), 'import ecflow-log server.3141.ecf.log > trace.tsv')
    .description("Print an ecFlow server's log as a trace")
    .argument('<file>', 'the log, or - for standard input')
    .option('--utc-offset <+HH:MM>', "how far the server's clock was ahead of UTC", parseOffsetMinutes)
    .action(async (file, options) => (await import('../views/ecflow-log.ts')).importEcflowLog(file, options));
}

function formatOption(formats: string[], description: string): Option {
  return new Option('--format <format>', description).choices(formats);
}

function parseOffsetMinutes(text: string): number {
  const [, sign, hours, minutes = '0'] = /^([+-]?)(0?\d|1[0-4])(?::?([0-5]\d))?$/.exec(text) ?? [];
  if (hours === undefined) throw new InvalidArgumentError('Give hours and minutes, such as +08:00 or -03:30.');
  return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}
