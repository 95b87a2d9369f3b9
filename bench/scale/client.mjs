// Calls one method of the built client, as a user's program would: client.mjs METHOD ARGUMENT...
import { openClient } from 'headwater/client';

const [method, ...words] = process.argv.slice(2);
const stack = process.env.HEADWATER_STACK;
const client = await openClient(stack ? { stack } : { folder: '.' });
await client[method](...words);
