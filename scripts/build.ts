import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { bundledPackages } from './bundle.ts';
import { noticesFor } from './notices.ts';

// Each file in build/ makes one part of dist/. Arguments pick parts by name; with none, all are made afresh.
const picked = process.argv.slice(2);
const parts = readdirSync(new URL('build', import.meta.url)).map((file) => file.replace(/\.ts$/, ''));
if (picked.length === 0) rmSync('dist', { recursive: true, force: true });
await Promise.all((picked.length > 0 ? picked : parts).map((part) => import(`./build/${part}.ts`)));
if (picked.length === 0) writeFileSync('dist/THIRD-PARTY-NOTICES.txt', noticesFor(bundledPackages));
