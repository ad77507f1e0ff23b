// A trivial agent in each protocol: `node agent.mjs command`, or `node agent.mjs server`, which prints its port.
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { WebSocketServer } from 'ws';

const answerTo = (message) => `Noted: "${message}". Anything else?`;
const asEvents = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');

const ROUTES = {
  '/.well-known/agent-card.json': () => ({
    supportedInterfaces: [{ url: '/a2a', protocolBinding: 'JSONRPC', protocolVersion: '1.0' }],
  }),
  '/chat/completions': ({ messages }) => ({
    choices: [{ message: { role: 'assistant', content: answerTo(messages.at(-1).content) }, finish_reason: 'stop' }],
  }),
  '/a2a': ({ id, params }) => ({
    jsonrpc: '2.0',
    id,
    result: { message: { parts: [{ text: answerTo(params.message.parts[0].text) }] } },
  }),
  '/ag_ui': ({ runId: messageId, messages }) =>
    asEvents([
      { type: 'RUN_STARTED' },
      { type: 'TEXT_MESSAGE_START', messageId, role: 'assistant' },
      { type: 'TEXT_MESSAGE_CONTENT', messageId, delta: answerTo(messages.at(-1).content) },
      { type: 'TEXT_MESSAGE_END', messageId },
      { type: 'RUN_FINISHED' },
    ]),
};

if (process.argv[2] === 'command') {
  createInterface({ input: process.stdin }).on('line', (line) => {
    const { conversation_id, message } = JSON.parse(line);
    process.stdout.write(`${JSON.stringify({ conversation_id, text: answerTo(message) })}\n`);
  });
} else {
  const server = createServer((request, response) => {
    const chunks = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => {
      const reply = ROUTES[request.url](chunks.length > 0 && JSON.parse(Buffer.concat(chunks)));
      const isStream = typeof reply === 'string';
      response.writeHead(200, { 'content-type': isStream ? 'text/event-stream' : 'application/json' });
      response.end(isStream ? reply : JSON.stringify(reply));
    });
  });
  new WebSocketServer({ server }).on('connection', (socket) =>
    socket.on('message', (data) => socket.send(JSON.stringify({ reply: answerTo(JSON.parse(data).message) }))),
  );
  server.listen(0, '127.0.0.1', () => console.log(server.address().port));
}
