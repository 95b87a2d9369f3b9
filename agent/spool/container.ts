import { dirname, resolve } from 'node:path';
import type { Launch } from '../../shared/protocol/orders.ts';
import { filesOf, type Setting, textOf } from './record.ts';

/** The words that go before a command to run it in an image, with every folder that the launch names bound in place. */
export function containerCommand(image: string, launch: Launch, folder: string, setting: Setting): string[] {
  const { workdir, spool } = setting;
  const members = Object.values(launch.lists ?? {}).flatMap((id) => textOf(id, setting).split('\n'));
  const listed = filesOf(members).map((path) => resolve(folder, path));
  const paths = [...filesOf(launch.inputs), ...filesOf(launch.outputs), ...listed];
  const folders = new Set([
    workdir,
    resolve(folder),
    spool.folder,
    ...paths.map((path) => dirname(resolve(workdir, path))),
  ]);
  folders.delete('/');
  const outermost = [...folders].filter((path) => !hasAncestorIn(folders, path));
  return [
    // The wrapper has put the shims first on its PATH, and the image has a PATH of its own.
    ...['/bin/bash', '-c', 'APPTAINERENV_PREPEND_PATH=${PATH%%:*} exec "$@"', 'container'],
    ...[...setting.config.containerCommand, ...outermost.flatMap(bind), '--pwd', folder, image],
  ];
}

function hasAncestorIn(folders: Set<string>, path: string): boolean {
  return path !== '/' && (folders.has(dirname(path)) || hasAncestorIn(folders, dirname(path)));
}

/** `--bind` splits at commas and colons. `--mount` takes a row of CSV, which can quote them. */
function bind(path: string): string[] {
  if (!/[,:"\\]/.test(path)) return ['--bind', path];
  const quoted = path.replaceAll('"', '""');
  return ['--mount', `type=bind,"source=${quoted}","destination=${quoted}"`];
}
