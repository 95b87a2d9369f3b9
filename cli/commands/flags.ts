import { InvalidArgumentError, Option } from 'commander';

export function paramOption(): Option {
  return new Option('-p, --param <name=value>', 'set a parameter; may be repeated').argParser(addParam);
}

export function executorOption(description: string): Option {
  return new Option('--executor <name>', description).choices(['local', 'sge', 'slurm']);
}

export function wholeNumber(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number, 1 or more.');
}

function addParam(text: string, given: Record<string, string> = {}): Record<string, string> {
  const equals = text.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Write it as name=value.');
  return { ...given, [text.slice(0, equals)]: text.slice(equals + 1) };
}
