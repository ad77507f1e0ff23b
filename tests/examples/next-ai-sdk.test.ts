import { cpSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { projectWith, sparring } from '../support/cli.ts';
import { startServer } from '../support/stand-in.ts';

/** Follows the route's system prompt, as a good model would. */
function nextStep(messages) {
  const said = messages.filter(({ role }) => role === 'user').map(({ content }) => content);
  const order = /A\d+/.exec(said.join())?.[0];
  const call = (name) => ({
    tool_calls: [{ index: 0, id: name, function: { name, arguments: JSON.stringify({ order }) } }],
  });
  const { role, content } = messages.at(-1);
  if (!order) return { content: 'What is your order number?' };
  if (role === 'user') return /keep/.test(content) ? { content: 'Enjoy it.' } : call('find_order');
  if (content.includes('packing')) return call('cancel_order');
  return { content: content.includes('shipped') ? 'It has already shipped.' : 'It is cancelled.' };
}

test('the route handler runs with its aliases and .env files, and its tools replay', async () => {
  const { origin, requests } = await startServer(({ messages }, response) => {
    const delta = nextStep(messages);
    const chunk = { choices: [{ delta, finish_reason: delta.tool_calls ? 'tool_calls' : 'stop' }] };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });
  const folder = projectWith({ '.env.local': `MODEL_URL=${origin}/v1` });
  cpSync('examples/next-ai-sdk', folder, { recursive: true, filter: (path) => !/cassettes|\.env\.local/.test(path) });
  for (const name of ['ai', 'zod', '@ai-sdk']) {
    symlinkSync(resolve('node_modules', name), join(folder, 'node_modules', name), 'junction');
  }

  const first = await sparring(folder, 'run', '--json');
  expect(first.json.completion, first.stderr).toMatchObject({ passed: 2, of: 2 });
  expect(requests[0].body.model).toBe('qwen2.5');
  const second = await sparring(folder, 'run', '--replay', '--json');
  expect(second.json).toMatchObject({ completion: { passed: 2 }, cassette: { tools: { hits: 3, misses: 0 } } });
});
