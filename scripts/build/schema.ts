import { mkdirSync, writeFileSync } from 'node:fs';
import { workflowJsonSchema } from '../../shared/workflow/json-schema.ts';

mkdirSync('dist', { recursive: true });
writeFileSync('dist/workflow.schema.json', workflowJsonSchema());
