import { readFileSync } from 'node:fs';

/** What scripts/build/web.ts has made, beside the bundle that this code is part of. */
export function readAsset(name: 'page.js' | 'page.css' | 'report.css'): string {
  return readFileSync(new URL(`../web/${name}`, import.meta.url), 'utf8');
}
