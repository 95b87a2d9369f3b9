import { openClient } from 'headwater/client';

const stack = process.env.HEADWATER_STACK;
const client = await openClient(stack ? { stack } : { folder: '.' });

const run = await client.start('flow.yaml', { params: { quality: 30 }, site: process.env.SITE });
for await (const row of client.watch(run)) console.log(row.event, row.node_id ?? '');

const { status } = await client.status(run);
for (const { node, stdout } of await client.logs(run, 'align')) console.log(node, status, stdout);
