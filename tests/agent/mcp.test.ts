import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, test } from 'vitest';
import { send } from '../../src/net/http.ts';
import { startServer } from '../support/stand-in.ts';
import { json, play, saying } from './support.ts';

const NOW = '2026-04-01T09:00:00.000Z';

async function agentThat(work) {
  const { origin, requests } = await startServer(async (body, response) => {
    await work(body).then(
      () => json(response, 'Done.'),
      (error) => json(response, error.stack, 500),
    );
  });
  return { system: { http: { url: origin, mcp: true } }, requests };
}

async function connect(url) {
  const client = new Client({ name: 'agent', version: '1' });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  return client;
}

test("the SDK's client lists and calls the tools of its own conversation, and is told the time", async () => {
  const seen = {};
  const { system } = await agentThat(async ({ message: to, mcp_url }) => {
    const client = await connect(mcp_url);
    await client.ping();
    seen[to] = {
      instructions: client.getInstructions(),
      tools: (await client.listTools()).tools,
      failed: await client.callTool({ name: 'book', arguments: { to: 'nowhere' } }),
      booked: await client.callTool({ name: 'book', arguments: { to } }),
      unknown: await client.callTool({ name: 'constructor' }).catch((error) => error.code),
    };
    await client.close();
  });
  const scenarios = ['OSL', 'LIS'].map((to) => saying([to], { id: to, goal: { state: { booked: [to] } } }));
  const { run } = await play(system, scenarios, { tools: 'tools.mjs', now: NOW });

  expect(run.results().map(({ verdict, error }) => error ?? verdict.passed)).toEqual([true, true]);
  expect(run.manifest.system).toMatchObject({ sees_tools: true, sets_clock: true });
  expect(seen.LIS).toMatchObject({
    instructions: `The current time is ${NOW}.`,
    tools: [
      { name: 'search', description: 'Finds fares', annotations: { readOnlyHint: true } },
      { name: 'book', inputSchema: { required: ['to'] } },
    ],
    failed: { isError: true, content: [{ text: 'Error: No such place.' }] },
    booked: { isError: false, content: [{ text: '{"booking":1}' }], _meta: { 'sparring/now': NOW } },
    unknown: -32602,
  });
});

test('only a local program with the address of a running conversation is served', async () => {
  const statuses = [];
  const urls = [];
  const call = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'book', arguments: {} } });
  const post = async (url, headers, body = call) =>
    (await send({ url: new URL(url), method: 'POST', headers, body }, { timeoutMs: 20_000 })).status;
  const { system } = await agentThat(async ({ mcp_url }) => {
    if (urls.push(mcp_url) === 1) return;
    statuses.push(
      await post(urls[0]),
      await post(`${mcp_url}x`),
      await post(mcp_url, { host: 'shop.example' }),
      await post(mcp_url, { origin: 'http://shop.example' }),
      await post(mcp_url, {}, '{'),
      await post(mcp_url, {}, ' '.repeat(5_000_000)),
    );
  });
  const { run } = await play(system, saying(['a']), { tools: 'tools.mjs', replicates: 2, concurrency: 1 });
  expect(statuses).toEqual([404, 404, 403, 403, 400, 413]);
  expect(run.results().flatMap((result) => run.conversation(result).events.map(({ type }) => type))).not.toContain(
    'tool',
  );
});
