// A model on loopback that speaks OpenAI's chat completions and Responses, and Anthropic's messages, whole or streamed.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';

const textOf = (content) =>
  Array.isArray(content) ? content.map((part) => part.text ?? textOf(part.content)).join('') : (content ?? '');
const inPieces = (text) => text.match(/.{1,5}/gs) ?? [];
const typed = (events) => events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);

function chat({ stream, stream_options, model }, { text, calls }) {
  const head = { id: `chatcmpl-${randomUUID()}`, created: 1, model };
  const usage = {
    prompt_tokens: 100,
    completion_tokens: 10,
    total_tokens: 110,
    prompt_tokens_details: { cached_tokens: 40 },
  };
  const finish_reason = calls.length > 0 ? 'tool_calls' : 'stop';
  const made = ({ id, name, args }, index) => ({ index, id, type: 'function', function: { name, arguments: args } });
  if (!stream) {
    const message = { role: 'assistant', content: text ?? null, tool_calls: calls[0] && calls.map(made) };
    return { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage };
  }
  const deltas = [
    ...inPieces(text ?? '').map((content) => ({ content })),
    ...calls.flatMap((call, index) => [
      { tool_calls: [made({ ...call, args: '' }, index)] },
      ...inPieces(call.args).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
  ];
  const chunks = [
    ...[{ role: 'assistant', content: '' }, ...deltas].map((delta) => ({
      choices: [{ index: 0, delta, finish_reason: null }],
    })),
    { choices: [{ index: 0, delta: {}, finish_reason }] },
    ...(stream_options?.include_usage ? [{ choices: [], usage }] : []),
  ];
  const lines = chunks.map((chunk) => JSON.stringify({ ...head, object: 'chat.completion.chunk', ...chunk }));
  return [...lines, '[DONE]'].map((line) => `data: ${line}\n\n`);
}

function responses({ stream, model }, { text, calls }) {
  const part = { type: 'output_text', text, annotations: [] };
  const output = [
    ...(text === undefined ? [] : [{ type: 'message', role: 'assistant', content: [part] }]),
    ...calls.map(({ id, name, args }) => ({ type: 'function_call', call_id: id, name, arguments: args })),
  ].map((item) => ({ ...item, id: `item_${randomUUID()}`, status: 'completed' }));
  const details = { input_tokens_details: { cached_tokens: 40 }, output_tokens_details: { reasoning_tokens: 0 } };
  const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110, ...details };
  const head = {
    id: `resp_${randomUUID()}`,
    object: 'response',
    created_at: 1,
    model,
    tools: [],
    tool_choice: 'auto',
    parallel_tool_calls: true,
  };
  const response = { ...head, status: 'completed', output, usage };
  if (!stream) return response;
  function eventsOf(item, output_index) {
    const isCall = item.type === 'function_call';
    const at = { item_id: item.id, output_index, content_index: 0, logprobs: [] };
    const type = `response.${isCall ? 'function_call_arguments' : 'output_text'}.delta`;
    return [
      {
        type: 'response.output_item.added',
        output_index,
        item: { ...item, ...(isCall ? { arguments: '' } : { content: [] }) },
      },
      ...(isCall ? [] : [{ type: 'response.content_part.added', ...at, part: { ...part, text: '' } }]),
      ...inPieces(item.arguments ?? text).map((delta) => ({ type, ...at, delta })),
      { type: 'response.output_item.done', output_index, item },
    ];
  }
  const events = [
    { type: 'response.created', response: { ...head, status: 'in_progress', output: [] } },
    ...output.flatMap(eventsOf),
    { type: 'response.completed', response },
  ];
  return typed(events.map((event, sequence_number) => ({ ...event, sequence_number })));
}

function messages({ stream, model }, { text, calls: [call] }) {
  const block = call
    ? { type: 'tool_use', id: call.id, name: call.name, input: JSON.parse(call.args) }
    : { type: 'text', text };
  const stop_reason = call ? 'tool_use' : 'end_turn';
  const usage = { input_tokens: 60, cache_read_input_tokens: 40, output_tokens: 10 };
  const message = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model };
  if (!stream) return { ...message, content: [block], stop_reason, usage };
  const toDelta = (piece) =>
    call ? { type: 'input_json_delta', partial_json: piece } : { type: 'text_delta', text: piece };
  return typed([
    { type: 'message_start', message: { ...message, content: [], usage: { ...usage, output_tokens: 1 } } },
    { type: 'content_block_start', index: 0, content_block: { ...block, ...(call ? { input: {} } : { text: '' }) } },
    ...inPieces(call?.args ?? text).map((piece) => ({ type: 'content_block_delta', index: 0, delta: toDelta(piece) })),
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: 10 } },
    { type: 'message_stop' },
  ]);
}

/** What a request says, in the same form for the three APIs. `results` are those since the user's last message. */
function summarise(body) {
  const items =
    typeof body.input === 'string' ? [{ role: 'user', content: body.input }] : (body.input ?? body.messages);
  const isResult = (item) =>
    item.role === 'tool' || item.type === 'function_call_output' || item.content?.[0]?.type === 'tool_result';
  const isUser = (item) => item.role === 'user' && !isResult(item);
  const resultsIn = (list) => list.filter(isResult).map((item) => textOf(item.output ?? item.content));
  return {
    system: textOf(
      body.system ?? body.instructions ?? items.find(({ role }) => role === 'system' || role === 'developer')?.content,
    ),
    said: items.filter(isUser).map(({ content }) => textOf(content)),
    results: resultsIn(items.slice(items.findLastIndex(isUser))),
    allResults: resultsIn(items),
    tools: (body.tools ?? []).map((tool) => tool.name ?? tool.function?.name),
  };
}

/** Books the place that ends the user's message, and then says what came of it. */
export function booker({ said, results, allResults }) {
  const [, to] = /book (\w+)$/.exec(said.at(-1)) ?? [];
  if (results.length > 0) return `Result: ${results.at(-1)}`;
  return to ? { call: 'book', args: { to } } : `I recall ${said.length} messages and ${allResults.length} results.`;
}

/** `mind` gives text, `{ call, args, id? }` or `{ status, error }`. In OpenAI's APIs it may give a list of text and calls. */
export async function startModel(mind = booker) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()));
    requests.push({ url: request.url, headers: request.headers, body });
    const step = await mind(summarise(body), body);
    const json = { 'content-type': 'application/json' };
    if (step.status)
      return response
        .writeHead(step.status, { ...json, 'x-should-retry': 'false' })
        .end(JSON.stringify({ error: step.error }));
    const parts = [step].flat();
    const calls = parts
      .filter(({ call }) => call)
      .map(({ id = `call_${randomUUID()}`, call, args }) => ({ id, name: call, args: JSON.stringify(args) }));
    const write = { completions: chat, responses, messages }[/\w+(?=\?|$)/.exec(request.url)[0]];
    const reply = write(body, { text: parts.find((part) => typeof part === 'string'), calls });
    if (!Array.isArray(reply)) return response.writeHead(200, json).end(JSON.stringify(reply));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of reply) response.write(event);
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}
