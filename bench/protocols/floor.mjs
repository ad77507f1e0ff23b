// The floor for an agent in another process: the user's call and the agent's in each turn, with no harness.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { CONCURRENCY, pool, scenarios, TURNS } from '../peers/workload.mjs';
import { chat, post } from './post.mjs';

const { AGENT_URL: url, OPENAI_BASE_URL } = process.env;
const protocol = process.argv[2];
const child = protocol === 'command' && spawn(process.execPath, [`${import.meta.dirname}/agent.mjs`, 'command']);
const waiting = new Map();
if (child) {
  createInterface({ input: child.stdout }).on('line', (line) => {
    const { conversation_id, text } = JSON.parse(line);
    waiting.get(conversation_id)(text);
  });
}

/** Each opens a conversation, and gives the function that holds a turn. */
const OPEN = {
  http: () => (messages) => chat(`${url}/chat/completions`, messages),
  command: (conversation_id) => (messages) =>
    new Promise((resolve) => {
      waiting.set(conversation_id, resolve);
      child.stdin.write(`${JSON.stringify({ conversation_id, message: messages.at(-1).content, messages })}\n`);
    }),
  a2a: (contextId) => async (messages) => {
    const params = { message: { contextId, parts: [{ text: messages.at(-1).content }] } };
    return JSON.parse(await post(`${url}/a2a`, { jsonrpc: '2.0', id: 1, method: 'SendMessage', params })).result.message
      .parts[0].text;
  },
  ag_ui: (threadId) => async (messages) => {
    const lines = (await post(`${url}/ag_ui`, { threadId, runId: randomUUID(), messages })).match(/(?<=data: ).*/g);
    return lines.map((line) => JSON.parse(line).delta ?? '').join('');
  },
  async websocket() {
    const socket = new (await import('ws')).WebSocket(url);
    await once(socket, 'open');
    return async (messages) => {
      socket.send(JSON.stringify({ message: messages.at(-1).content, messages }));
      const [data] = await once(socket, 'message');
      if (messages.length === 2 * TURNS - 1) socket.close();
      return JSON.parse(data).reply;
    };
  },
};

await pool(scenarios, CONCURRENCY, async ({ persona }) => {
  const ask = await OPEN[protocol](randomUUID());
  const asUser = [{ role: 'system', content: persona }];
  const asAgent = [];
  for (let turn = 0; turn < TURNS; turn++) {
    const message = await chat(`${OPENAI_BASE_URL}/chat/completions`, asUser);
    asAgent.push({ role: 'user', content: message });
    const answer = await ask(asAgent);
    asAgent.push({ role: 'assistant', content: answer });
    asUser.push({ role: 'assistant', content: message }, { role: 'user', content: answer });
  }
});
if (child) child.stdin.end();
