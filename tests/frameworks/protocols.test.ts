import { once } from 'node:events';
import { AgentCard, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from '@a2a-js/sdk';
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from '@a2a-js/sdk/server';
import { jsonRpcHandler, UserBuilder } from '@a2a-js/sdk/server/express';
import { HttpAgent } from '@ag-ui/client';
import { EventEncoder } from '@ag-ui/encoder';
import { createAmazonBedrock } from '@ai-sdk/amazon-bedrock';
import { createAzure } from '@ai-sdk/azure';
import { createOpenAI } from '@ai-sdk/openai';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { convertToModelMessages, stepCountIs, streamText, tool, validateUIMessages } from 'ai';
import express from 'express';
import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { json, play, saying } from '../agent/support.ts';
import { startServer } from '../support/stand-in.ts';
import { describeCalls, startModel } from './support.ts';

describe.each(
  ['1.0', '0.3'].flatMap((version) => [
    [version, false],
    [version, true],
  ]),
)('A2A %s, streaming: %s', (protocolVersion, streaming) => {
  async function startAgent(step) {
    const app = express();
    const server = app.listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    const url = 'https://public.example/a2a/rpc';
    const supportedInterfaces = [{ url, protocolBinding: 'JSONRPC', protocolVersion }];
    async function execute({ taskId, contextId, task, userMessage }, bus) {
      const { state, says, artifact, meanwhile } = step(userMessage.parts[0].content.value, task);
      function publishStatus(state, text) {
        const message = text && { messageId: crypto.randomUUID(), role: 'ROLE_AGENT', parts: [{ text }] };
        const status = { state: `TASK_STATE_${state}`, message };
        bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ taskId, contextId, status })));
      }
      bus.publish(
        AgentEvent.task(task ?? Task.fromJSON({ id: taskId, contextId, status: { state: 'TASK_STATE_WORKING' } })),
      );
      if (meanwhile) publishStatus('WORKING', meanwhile);
      if (artifact)
        bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON({ taskId, contextId, artifact })));
      publishStatus(state, says);
      bus.finished();
    }
    const card = { name: 'desk', capabilities: { streaming }, supportedInterfaces };
    const requestHandler = new DefaultRequestHandler(AgentCard.fromJSON(card), new InMemoryTaskStore(), { execute });
    const isLegacy = protocolVersion === '0.3';
    app.get('/.well-known/agent-card.json', (_, response) =>
      response.json(isLegacy ? { name: 'desk', url, protocolVersion: '0.3.0', capabilities: { streaming } } : card),
    );
    app.use(
      '/a2a/rpc',
      jsonRpcHandler({
        requestHandler,
        userBuilder: UserBuilder.noAuthentication,
        legacyCompat: { enabled: isLegacy },
      }),
    );
    return { a2a: `http://127.0.0.1:${server.address().port}` };
  }

  test('a task that needs input is continued, and each artifact is shown once', async () => {
    const system = await startAgent((text, task) =>
      task
        ? { state: 'COMPLETED', artifact: { artifactId: 'ticket', parts: [{ text: 'Booked ' }, { text }] } }
        : {
            state: 'INPUT_REQUIRED',
            says: 'Where to?',
            artifact: { artifactId: 'fares', parts: [{ text: 'From 120.' }] },
          },
    );
    const { answers } = await play(system, saying(['a trip', 'OSL', 'another']));
    expect(answers).toEqual(['From 120.\n\nWhere to?', 'Booked OSL', 'From 120.\n\nWhere to?']);
  });

  test('what it says while it works is part of that answer', async () => {
    const system = await startAgent((text) => ({ state: 'INPUT_REQUIRED', meanwhile: `Code ${text}.`, says: 'More?' }));
    expect((await play(system, saying(['1', '2']))).answers).toEqual(['Code 1.\n\nMore?', 'Code 2.\n\nMore?']);
  });

  test.each([
    [{ state: 'FAILED', says: 'It broke.' }, 'agent_error'],
    [{ state: 'FAILED', says: 'Error code: 401 - Incorrect API key provided' }, 'infrastructure_error'],
    [{ state: 'COMPLETED', artifact: { artifactId: 'a', parts: [{ data: { fare: 1 } }] } }, 'turn_limit'],
    [{ state: 'REJECTED', says: 'I only do trains.' }, 'turn_limit'],
  ])('%j ends in %s', async (step, ending) => {
    expect((await play(await startAgent(() => step))).record.ending).toBe(ending);
  });
});

test("AG-UI: an error in a snapshot's tool message fails that turn's call alone", async () => {
  const { origin } = await startServer(({ threadId, runId, messages }, response) => {
    const toolCallId = 'c';
    const told = { id: runId, role: 'tool', toolCallId, content: 'Noted' };
    const events = [
      { type: 'RUN_STARTED', threadId, runId },
      { type: 'TOOL_CALL_CHUNK', toolCallId, toolCallName: 'book', delta: '{}' },
      { type: 'TOOL_CALL_RESULT', messageId: runId, toolCallId, content: told.content },
      { type: 'MESSAGES_SNAPSHOT', messages: [...messages, { ...told, error: messages[1] ? undefined : 'Sold out' }] },
      { type: 'RUN_FINISHED', threadId, runId },
    ];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(events.map((event) => new EventEncoder().encode(event)).join(''));
  });
  const { calls } = await play({ ag_ui: origin }, saying(['one', 'two']));
  expect(describeCalls(calls)).toEqual(['1 book(): failed', '2 book(): ok']);
});

test("AG-UI: each run gets the messages and state that the protocol's own client would send, and approvals", async () => {
  const call = (toolCallId, to) => [
    { type: 'TOOL_CALL_START', toolCallId, toolCallName: 'book', parentMessageId: `m-${toolCallId}` },
    { type: 'TOOL_CALL_ARGS', toolCallId, delta: JSON.stringify({ to }) },
    { type: 'TOOL_CALL_END', toolCallId },
  ];
  const result = (toolCallId) => ({
    type: 'TOOL_CALL_RESULT',
    messageId: `r-${toolCallId}`,
    toolCallId,
    content: '{"ok":true}',
  });
  const text = (messageId, delta) => [
    { type: 'TEXT_MESSAGE_START', messageId, role: 'assistant' },
    { type: 'TEXT_MESSAGE_CONTENT', messageId, delta },
    { type: 'TEXT_MESSAGE_END', messageId },
  ];
  const { origin, requests } = await startServer(({ threadId, runId, messages, resume }, response) => {
    const state = [
      { type: 'STATE_SNAPSHOT', snapshot: { trips: [] } },
      { type: 'STATE_DELTA', delta: [{ op: 'add', path: '/trips/-', value: 'OSL' }] },
    ];
    const isFirst = messages.length === 1;
    const events = resume
      ? [result('b'), ...text('t2', 'Done.')]
      : isFirst
        ? [...state, ...call('a', 'OSL'), result('a'), ...text('t1', 'Booked.')]
        : call('b', 'LIS');
    const outcome =
      isFirst || resume
        ? undefined
        : { type: 'interrupt', interrupts: [{ id: 'i', reason: 'tool_call', toolCallId: 'b' }] };
    const all = [
      { type: 'RUN_STARTED', threadId, runId },
      ...events,
      { type: 'RUN_FINISHED', threadId, runId, outcome },
    ];
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(all.map((event) => new EventEncoder().encode(event)).join(''));
  });
  const { calls, answers } = await play({ ag_ui: origin }, saying(['one', 'two', 'yes']));
  expect(answers).toEqual(['Booked.', 'I am about to book (to: LIS). Shall I go ahead?', 'Done.']);
  expect(describeCalls(calls)).toEqual(['1 book(OSL): ok', '2 book(LIS): not_run', '3 book(LIS): ok']);
  expect(requests[2].body.resume).toEqual([{ interruptId: 'i', status: 'resolved', payload: { approved: true } }]);

  const { messages, state } = requests[1].body;
  const client = new HttpAgent({ url: origin, initialMessages: [messages[0]] });
  await client.runAgent();
  expect({ messages: messages.slice(0, -1), state }).toEqual({ messages: client.messages, state: client.state });
});

test('AG-UI: a rejected call has not run, although its tool answers in its own words', async () => {
  const { origin } = await startServer(({ threadId, runId, resume }, response) => {
    const toolCallId = 'a';
    const outcome = { type: 'interrupt', interrupts: [{ id: 'i', reason: 'tool_call', toolCallId }] };
    const events = resume
      ? [
          { type: 'TOOL_CALL_RESULT', messageId: 'r', toolCallId, content: 'The user declined.' },
          { type: 'TEXT_MESSAGE_CHUNK', messageId: 't', delta: 'As you wish.' },
        ]
      : [{ type: 'TOOL_CALL_CHUNK', toolCallId, toolCallName: 'book', delta: '{"to":"OSL"}' }];
    const all = [
      { type: 'RUN_STARTED', threadId, runId },
      ...events,
      { type: 'RUN_FINISHED', threadId, runId, outcome: resume ? undefined : outcome },
    ];
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(all.map((event) => new EventEncoder().encode(event)).join(''));
  });
  const { calls } = await play({ ag_ui: origin }, saying(['one', 'no']));
  expect(describeCalls(calls)).toEqual(['1 book(OSL): not_run', '2 book(OSL): not_run']);
});

test('a standard useChat route gets its tool results back, and its approvals answered', async () => {
  const model = await startModel();
  const book = tool({
    inputSchema: z.object({ to: z.string() }),
    needsApproval: ({ to }) => to !== 'OSL',
    execute: ({ to }) => ({ booked: to }),
  });
  const { origin } = await startServer(async (body, response) => {
    const messages = await convertToModelMessages(
      await validateUIMessages({ messages: body.messages, tools: { book } }),
    );
    const result = streamText({
      model: createOpenAI({ baseURL: model.url }).chat('m'),
      messages,
      tools: { book },
      stopWhen: stepCountIs(5),
    });
    result.pipeUIMessageStreamToResponse(response, { originalMessages: body.messages });
  });
  const lines = ['book OSL', 'book LIS', 'no thanks', 'book MAN', 'yes', 'and?'];
  const { calls, answers } = await play({ http: { url: origin, format: 'ai_sdk', tool_calls: true } }, saying(lines));
  expect(describeCalls(calls).filter((call) => call.endsWith('ok'))).toEqual(['1 book(OSL): ok', '5 book(MAN): ok']);
  expect([answers[2], answers[5]]).toEqual([
    expect.stringContaining('no thanks'),
    'I recall 4 messages and 3 results.',
  ]);
});

test('an MCP client that is pinned to the revision of 2026-07-28 calls tools', async () => {
  const { origin } = await startServer(async ({ mcp_url }, response) => {
    const client = new Client({ name: 'desk', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
    await client.connect(new StreamableHTTPClientTransport(new URL(mcp_url)));
    const { tools } = await client.listTools();
    await client.callTool({ name: 'book', arguments: { to: 'OSL' } });
    json(response, { reply: tools.map(({ name }) => name).join() });
  });
  const { answers, calls } = await play({ http: { url: origin, mcp: true } }, undefined, { tools: 'tools.mjs' });
  expect([answers, describeCalls(calls)]).toEqual([['search,book'], ['1 book(OSL): ok']]);
});

describe('any AI SDK model can be the agent', () => {
  function withModel(model) {
    globalThis.ownModel = model;
    onTestFinished(() => delete globalThis.ownModel);
    const system = { model: { provider: 'ai_sdk', module: 'model.mjs', model: model.modelId, system_prompt: 'Book.' } };
    return play(system, saying(['book OSL']), {
      tools: 'tools.mjs',
      files: { 'model.mjs': 'export default ownModel;' },
    });
  }

  test('Azure', async () => {
    const { url, requests } = await startModel();
    const { calls } = await withModel(createAzure({ baseURL: url, apiKey: 'azure-key' })('desk-prod'));
    expect([describeCalls(calls), requests[0].headers['api-key']]).toEqual([['1 book(OSL): ok'], 'azure-key']);
  });

  test('Bedrock, with its prompt cached', async () => {
    const usage = { inputTokens: 5, outputTokens: 2, totalTokens: 107, cacheReadInputTokens: 100 };
    const reply = {
      output: { message: { role: 'assistant', content: [{ text: 'Hello.' }] } },
      stopReason: 'end_turn',
      usage,
    };
    const { origin, requests } = await startServer((_, response) => json(response, reply));
    const { result } = await withModel(
      createAmazonBedrock({ baseURL: origin, region: 'eu-west-1', apiKey: 'k' })('anthropic.claude-haiku-4-5'),
    );
    expect(requests[0].body.system).toContainEqual({ cachePoint: { type: 'default' } });
    expect(result.usage.agent).toMatchObject({ input_tokens: 105, cached_input_tokens: 100 });
  });
});
