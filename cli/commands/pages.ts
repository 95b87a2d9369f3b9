import { type Command, InvalidArgumentError } from 'commander';
import { openBackend } from '../backend.ts';
import { withExamples } from '../example.ts';
import { wholeNumber } from './flags.ts';

export function addPageCommands(program: Command): void {
  withExamples(program.command('ui'), 'ui', 'ui batch-7 --port 8700 --stack production')
    .description('Serve a live page of your runs, on this host alone, until Ctrl-C')
    .argument('[run]', 'print the address of this run, not of the list')
    .option('--port <number>', 'listen on this port (default: any that is free)', portNumber)
    .action(async (run, options, command) =>
      (await import('../pages/ui.ts')).serveUi(await openBackend(command), run, options),
    );

  withExamples(program.command('report'), 'report batch-7', 'report batch-7 --attempt 1 -o first.html')
    .description('Write one HTML file about a run, which opens offline, and print its name')
    .argument('<run>')
    .option('-o, --output <file>', 'where it goes, or - for standard output (default: RUN.report.html)')
    .option('--attempt <n>', 'the run as this attempt left it', wholeNumber)
    .action(async (run, options, command) =>
      (await import('../pages/report.ts')).writeReport(await openBackend(command), run, options),
    );
}

function portNumber(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError('Give a number from 0 to 65535.');
}
