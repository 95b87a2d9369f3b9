import { Hono } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { $ZodError, prettifyError } from 'zod/v4/core';
import { Refusal } from '../../shared/refusal.ts';
import { Denial } from '../../shared/run/decide/denial.ts';
import type { Backend } from '../../shared/services/backend.ts';
import { readAsset } from './assets.ts';
import { controlRoutes } from './controls.ts';
import { guard } from './guard.ts';
import { viewRoutes } from './views.ts';

const NONE = ["'none'"];
const SELF = ["'self'"];

export function createApp(backend: Backend, token: string): Hono {
  const contentSecurityPolicy = {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    connectSrc: SELF,
    imgSrc: ['data:'],
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
  };
  return new Hono()
    .use(secureHeaders({ contentSecurityPolicy, referrerPolicy: 'same-origin', strictTransportSecurity: false }))
    .use(guard(token))
    .use((context, next) => {
      context.header('Cache-Control', 'no-store');
      return next();
    })
    .get('/', (context) => context.html(shellOf(token)))
    .get('/page.js', (context) => context.body(readAsset('page.js'), 200, { 'Content-Type': 'text/javascript' }))
    .get('/page.css', (context) => context.body(readAsset('page.css'), 200, { 'Content-Type': 'text/css' }))
    .route('/api', viewRoutes(backend))
    .route('/api', controlRoutes(backend))
    .onError((error, context) => {
      if (error instanceof $ZodError) return context.text(prettifyError(error), 400);
      if (error instanceof Denial && error.code === 'unknown') return context.text(error.message, 404);
      return context.text(error.message, error instanceof Refusal ? 400 : 500);
    });
}

const ICON = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" fill="none" stroke="#2b7de0" stroke-width="2" stroke-linecap="round"><path d="M1 8h4c4 0 4-5 8-5h2M5 8h10M5 8c4 0 4 5 8 5h2"/></svg>',
)}`;

function shellOf(token: string): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Headwater</title>
<link rel="icon" href="${ICON}">
<link rel="stylesheet" href="page.css?token=${token}">
<script type="module" src="page.js?token=${token}"></script>
<body></body>
</html>`;
}
