import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';

/** The stand-in model server, with its flags. It stops when the test ends. */
export async function startStandIn(...flags) {
  const child = spawn(process.execPath, ['tests/support/model-server.mjs', ...flags], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill());
  const origin = String(await once(child.stdout, 'data')).trim();
  return {
    url: `${origin}/v1`,
    stats: async () => (await fetch(`${origin}/stats`)).json(),
    reset: () => fetch(`${origin}/reset`, { method: 'POST' }),
  };
}

/** A loopback server that stops when the test ends. `handle` gets the parsed body, the response and the request. */
export async function startServer(handle) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const raw = await text(request);
    const body = raw ? JSON.parse(raw) : undefined;
    requests.push({ url: request.url, method: request.method, headers: request.headers, body });
    await handle(body, response, request);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { origin: `http://127.0.0.1:${server.address().port}`, requests };
}

/** A chat server whose replies the test writes. `reply` returns text, or `{ content, finish_reason, tool_calls }`. */
export async function startModel(reply) {
  const { origin, requests } = await startServer(async (body, response) => {
    const answer = await reply(body, requests.length);
    const { finish_reason = 'stop', ...message } = typeof answer === 'string' ? { content: answer } : answer;
    response.setHeader('content-type', 'application/json');
    response.end(
      JSON.stringify({
        choices: [{ index: 0, message: { role: 'assistant', ...message }, finish_reason }],
        usage: { prompt_tokens: 10, completion_tokens: 5 },
      }),
    );
  });
  return { url: `${origin}/v1`, requests };
}

/** A WebSocket server that stops when the test ends. `onMessage` gets each frame, parsed, and its socket. */
export async function startSocketServer(onMessage, onConnection = () => {}) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  server.on('connection', (socket, request) => {
    socket.on('message', (data) => onMessage(JSON.parse(data), socket));
    onConnection(socket, request);
  });
  await once(server, 'listening');
  onTestFinished(() => {
    for (const socket of server.clients) socket.terminate();
    server.close();
  });
  return `ws://127.0.0.1:${server.address().port}`;
}

/** A port on which nothing listens, for a server that the code under test starts. */
export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}
