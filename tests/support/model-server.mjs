#!/usr/bin/env node
// A stand-in for an OpenAI-compatible model API, for benchmarks and fault tests.
// No dependencies; Node 20 or newer. Listens on 127.0.0.1 only and prints its base URL first.
//
//   POST /v1/chat/completions   JSON or SSE; text, forced tool calls, json_schema replies, usage
//   POST /v1/responses          the same in the Responses shape (JSON only)
//   GET  /stats                 requests, promptBytes, peakConcurrency, connections, outcomes
//   POST /reset                 clears the counters and restarts the fault sequence
//
//   --port N             default 0 (any free port)
//   --latency MS         delay before each reply
//   --slow-tail          5% of calls take ten times --latency
//   --max-concurrent N   calls beyond N in flight get 429 with Retry-After: 1
//   --fail-rate P        that share of calls fail: 500, 429, reset, truncated body or empty content
//   --seed N             picks which calls are slow or fail (default 1)
//   --wander             replies differ on every call, like a sampled model
//   --agree              booleans in structured replies are true (default false)
//   --answers FILE       a module whose default export turns a chat request into { role, text } or { role, call }.
//                        /stats then has `roles`, with each one's calls and tokens.
//
// A reply is a function of the request body. Faults and slow calls are a function of the seed, the
// body and how often that body was seen, so arrival order does not matter and a retry draws again.
import { createHash, randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';

const { values: flags } = parseArgs({
  options: {
    port: { type: 'string', default: '0' },
    latency: { type: 'string', default: '0' },
    'slow-tail': { type: 'boolean', default: false },
    'max-concurrent': { type: 'string', default: 'Infinity' },
    'fail-rate': { type: 'string', default: '0' },
    seed: { type: 'string', default: '1' },
    wander: { type: 'boolean', default: false },
    agree: { type: 'boolean', default: false },
    answers: { type: 'string' },
  },
});
const [port, latency, maxConcurrent, failRate] = ['port', 'latency', 'max-concurrent', 'fail-rate'].map((name) => {
  const value = Number(flags[name]);
  if (!(value >= 0)) throw new Error(`--${name} needs a number, 0 or more`);
  return value;
});

const answers = flags.answers && (await import(pathToFileURL(flags.answers).href)).default;

const FAULTS = ['http500', 'http429', 'reset', 'truncated', 'empty'];
const WORDS = 'please book the earlier flight to Lisbon and keep my hotel under budget for two nights'.split(' ');
const sha = (data) => createHash('sha256').update(data).digest();
const tokens = (length) => Math.ceil(length / 4);
const newStats = () => ({ requests: 0, promptBytes: 0, peakConcurrency: 0, connections: 0, outcomes: {} });

let stats = newStats();
let inFlight = 0;
const attempts = new Map(); // request digest -> times seen; filled only when faults or slow calls are on

/** Twelve words and a short tag, so different requests get visibly different replies. */
function sentence(digest) {
  const words = Array.from(digest.subarray(0, 12), (byte) => WORDS[byte % WORDS.length]);
  const tag = String.fromCharCode(...digest.subarray(12, 20).map((byte) => 97 + (byte % 26)));
  return `${words.join(' ')} (${tag})`;
}

/** A plain value of a JSON Schema's shape: first enum member, --agree, the minimum, `text` for strings. */
function fill(schema, text, root = schema, depth = 0) {
  if (!schema || depth > 12) return null;
  const next = (child) => fill(child, text, root, depth + 1);
  if (schema.$ref)
    return next(
      schema.$ref
        .split('/')
        .slice(1)
        .reduce((node, key) => node?.[key], root),
    );
  if ('const' in schema) return schema.const;
  if (schema.enum) return schema.enum[0];
  const choices = schema.anyOf ?? schema.oneOf ?? schema.allOf;
  if (choices) return next(choices[0]);
  switch ([schema.type].flat()[0]) {
    case 'string':
      return text;
    case 'boolean':
      return flags.agree;
    case 'number':
    case 'integer':
      return schema.minimum ?? Math.min(1, schema.maximum ?? 1);
    case 'array':
      return Array.from({ length: schema.minItems ?? 0 }, () => next(schema.items));
    case 'null':
      return null;
    default:
      return Object.fromEntries(Object.entries(schema.properties ?? {}).map(([key, child]) => [key, next(child)]));
  }
}

/** What the model says: { call } when a tool is forced ("required" takes the first), otherwise { text }. */
function answer(body, digest) {
  const text = sentence(digest);
  const tools = (body.tools ?? []).map((tool) => tool.function ?? tool);
  const forced = body.tool_choice?.function?.name ?? body.tool_choice?.name;
  const tool = body.tool_choice === 'required' ? tools[0] : forced && tools.find(({ name }) => name === forced);
  if (tool) return { call: { name: tool.name, arguments: JSON.stringify(fill(tool.parameters ?? {}, text)) } };
  const format = body.response_format ?? body.text?.format;
  if (format?.type === 'json_schema')
    return { text: JSON.stringify(fill((format.json_schema ?? format).schema, text)) };
  return { text: format?.type === 'json_object' ? JSON.stringify({ text }) : text };
}

/** The input is measured as compact JSON, so that a client's spacing and settings cost it nothing. */
function countRole(role, { messages, tools, response_format }, output) {
  stats.roles ??= {};
  stats.roles[role] ??= { calls: 0, tokens: 0 };
  stats.roles[role].calls++;
  stats.roles[role].tokens += tokens(JSON.stringify({ messages, tools, response_format }).length) + output;
}

function chatBody(body, { text = null, call }, id, input, output) {
  const head = { id: `chatcmpl-${id}`, created: 0, model: body.model };
  const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
  const finish_reason = call ? 'tool_calls' : 'stop';
  const toolCall = call && { id: `call_${id}`, type: 'function', function: call };
  if (!body.stream) {
    const message = { role: 'assistant', content: text, tool_calls: toolCall && [toolCall] };
    return JSON.stringify({
      ...head,
      object: 'chat.completion',
      choices: [{ index: 0, message, finish_reason }],
      usage,
    });
  }
  const deltas = call
    ? [{ tool_calls: [{ index: 0, ...toolCall }] }]
    : text.split(/(?<= )/).map((content) => ({ content }));
  const chunks = [{ role: 'assistant' }, ...deltas].map((delta) => ({
    choices: [{ index: 0, delta, finish_reason: null }],
  }));
  chunks.push({ choices: [{ index: 0, delta: {}, finish_reason }] });
  if (body.stream_options?.include_usage) chunks.push({ choices: [], usage });
  const events = chunks.map((chunk) => JSON.stringify({ ...head, object: 'chat.completion.chunk', ...chunk }));
  return [...events, '[DONE]'].map((event) => `data: ${event}\n\n`).join('');
}

function responsesBody(body, { text, call }, id, input, output) {
  const item = call
    ? { type: 'function_call', id: `fc_${id}`, call_id: `call_${id}`, ...call }
    : {
        type: 'message',
        id: `msg_${id}`,
        role: 'assistant',
        content: [{ type: 'output_text', text, annotations: [] }],
      };
  return JSON.stringify({
    id: `resp_${id}`,
    object: 'response',
    created_at: 0,
    model: body.model,
    status: 'completed',
    output: [{ ...item, status: 'completed' }],
    usage: { input_tokens: input, output_tokens: output, total_tokens: input + output },
  });
}

function sendJson(res, status, value, headers) {
  res.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(value));
}
function sendError(res, status, type, message) {
  sendJson(res, status, { error: { message, type, code: type } }, status === 429 ? { 'retry-after': '1' } : {});
}

/** Whether this attempt fails, and whether it is slow. */
function draw(digest) {
  if (!failRate && !flags['slow-tail']) return {};
  const key = digest.toString('base64', 0, 12);
  attempts.set(key, (attempts.get(key) ?? 0) + 1);
  const dice = sha(`${flags.seed}:${key}:${attempts.get(key)}`);
  return {
    fault: dice.readUInt32BE(0) / 2 ** 32 < failRate ? FAULTS[dice.readUInt32BE(4) % FAULTS.length] : undefined,
    slow: flags['slow-tail'] && dice.readUInt32BE(8) / 2 ** 32 < 0.05,
  };
}

async function complete(render, raw, res) {
  const body = JSON.parse(raw);
  if (body.stream && render === responsesBody) throw new Error('streaming is served on /v1/chat/completions only');
  const count = (outcome) => (stats.outcomes[outcome] = (stats.outcomes[outcome] ?? 0) + 1);
  stats.requests++;
  stats.promptBytes += raw.length;
  if (inFlight >= maxConcurrent) {
    count('overLimit');
    return sendError(res, 429, 'rate_limit_exceeded', 'Too many concurrent requests');
  }
  const request = sha(raw);
  const { fault, slow } = draw(request);
  count(fault ?? 'ok');
  stats.peakConcurrency = Math.max(stats.peakConcurrency, ++inFlight);
  if (latency) await new Promise((resolve) => setTimeout(resolve, slow ? latency * 10 : latency));
  inFlight--;

  if (fault === 'http500') return sendError(res, 500, 'server_error', 'Injected server error');
  if (fault === 'http429') return sendError(res, 429, 'rate_limit_exceeded', 'Injected rate limit');
  if (fault === 'reset') return res.socket?.resetAndDestroy();
  const digest = flags.wander ? sha(randomUUID()) : request;
  const reply = fault === 'empty' ? { text: '' } : (answers || answer)(body, digest);
  const output = tokens((reply.text ?? reply.call.arguments).length);
  if (reply.role) countRole(reply.role, body, output);
  const payload = render(body, reply, digest.toString('hex', 0, 8), tokens(raw.length), output);
  res.setHeader('content-type', body.stream ? 'text/event-stream' : 'application/json');
  res.end(fault === 'truncated' ? payload.slice(0, payload.length >> 1) : payload);
}

async function route(req, raw, res) {
  switch (`${req.method} ${req.url.split('?')[0]}`) {
    case 'POST /v1/chat/completions':
      return complete(chatBody, raw, res);
    case 'POST /v1/responses':
      return complete(responsesBody, raw, res);
    case 'GET /stats':
      return sendJson(res, 200, stats);
    case 'POST /reset':
      stats = newStats();
      attempts.clear();
      return sendJson(res, 200, stats);
    default:
      return sendError(res, 404, 'not_found', `No route for ${req.method} ${req.url}`);
  }
}

const server = createServer({ keepAliveTimeout: 60_000 }, (req, res) => {
  const chunks = [];
  req.on('data', (chunk) => chunks.push(chunk));
  req.on('end', () =>
    route(req, Buffer.concat(chunks), res).catch((error) =>
      sendError(res, 400, 'invalid_request_error', error.message),
    ),
  );
});
server.on('connection', () => stats.connections++);
server.listen({ host: '127.0.0.1', port, backlog: 4096 }, () =>
  console.log(`http://127.0.0.1:${server.address().port}`),
);
