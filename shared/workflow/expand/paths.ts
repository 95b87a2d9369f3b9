import { normalize, relative } from 'pathe';
import { isFilePath } from '../graph.ts';

/** Puts a relative path under a folder. A library's `join` would rewrite backslashes and resolve `..` past a symlink. */
export function under(folder: string | undefined, path: string): string {
  if (!folder || folder === '.' || path.startsWith('/') || !isFilePath(path)) return path;
  if (path === '.') return folder;
  return `${folder}${folder.endsWith('/') ? '' : '/'}${path.startsWith('./') ? path.slice(2) : path}`;
}

export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/') + 1);
}

const UNTIDY = /^\.\/|\/(\/|\.|$)/;

/** One spelling for all the ways to write a path, for comparing. */
export function identityOf(path: string, workdir: string): string {
  const tidy = UNTIDY.test(path) && isFilePath(path) ? normalize(path).replace(/(?<=.)\/$/, '') : path;
  const isInside = tidy.startsWith('/') && tidy.startsWith(workdir) && tidy[workdir.length] === '/';
  return isInside ? tidy.slice(workdir.length + 1) : tidy;
}

/** A path from the workdir, as a command that runs in `cwd` must write it. */
export function seenFrom(cwd: string | undefined, path: string, workdir: string): string {
  if (cwd === undefined || path.startsWith('/') || !isFilePath(path)) return path;
  return workdir.startsWith('/') ? under(workdir, path) : under(relative(`/${workdir}/${cwd}`, `/${workdir}`), path);
}
