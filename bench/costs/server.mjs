// The agent as a server, for Sparring and the Python peers: POST { messages } gives { text }.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { answer } from './agent.mjs';

createServer({ keepAliveTimeout: 60_000 }, async (request, response) => {
  try {
    const text = await answer((await json(request)).messages);
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ text }));
  } catch (error) {
    response.writeHead(500).end(error.message);
  }
}).listen(8799, '127.0.0.1', () => console.log('ready'));
