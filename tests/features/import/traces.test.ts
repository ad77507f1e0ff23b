import { expect, test } from 'vitest';
import { agent, importFiles, importLog, jsonLines, PARCEL, user } from './support.ts';

const [ASK, ANSWER] = ['Where is parcel 7?', 'In Leeds.'];
const [args, found] = ['{"parcel":7}', '{"city":"Leeds"}'];
const says = (role, content) => ({ role, parts: [{ type: 'text', content }] });
const calls = (name, id = 'a') => ({ role: 'assistant', parts: [{ type: 'tool_call', id, name, arguments: args }] });
const returns = (id = 'a') => ({ role: 'tool', parts: [{ type: 'tool_call_response', id, response: found }] });
const chat = (input, ...output) => ({
  'gen_ai.input.messages': JSON.stringify(input),
  'gen_ai.output.messages': JSON.stringify(output),
});
const tool = (name) => ({
  'gen_ai.tool.name': name,
  'gen_ai.tool.call.arguments': args,
  'gen_ai.tool.call.result': found,
});
/** Flat spans, in the order given. `under` is the index of a parent. */
const trace = (trace_id, steps, start = 0) =>
  steps.map(({ under, status, ...attributes }, index) => ({
    trace_id,
    span_id: `s${index}`,
    parent_span_id: under === undefined ? null : `s${under}`,
    start_time: (start + index) * 1e9,
    status,
    attributes,
  }));
const asked = [says('user', ASK)];
const steps = [
  chat(asked, calls('track')),
  tool('track'),
  chat([...asked, calls('track'), returns()], says('assistant', ANSWER)),
];
const otlp = (spans) =>
  spans.map(({ trace_id, span_id, start_time, attributes }) => ({
    traceId: trace_id,
    spanId: span_id,
    startTimeUnixNano: String(start_time),
    attributes: Object.entries(attributes).map(([key, stringValue]) => ({ key, value: { stringValue } })),
  }));
const observations = [
  {
    type: 'GENERATION',
    input: JSON.stringify([user(ASK)]),
    output: { tool_calls: [{ id: 'a', name: 'track', args }] },
  },
  { type: 'TOOL', name: 'track', input: args, output: JSON.stringify(found) },
  { type: 'GENERATION', input: [user(ASK), calls('track'), returns()], output: ANSWER },
].map((fields, index) => ({ id: `o${index}`, traceId: 't', startTime: `2026-01-01T00:00:0${index}Z`, ...fields }));

const SPELLINGS = {
  'flat GenAI spans, last first': trace('t', steps).reverse(),
  'a span a line': jsonLines(trace('t', steps)),
  'spans that were exported twice': [...trace('t', steps), ...trace('t', steps)],
  OTLP: { resourceSpans: [{ scopeSpans: [{ spans: otlp(trace('t', steps)) }] }] },
  'OTLP under its older names': { batches: [{ instrumentationLibrarySpans: [{ spans: otlp(trace('t', steps)) }] }] },
  'calls that hold only what is new': trace('t', [steps[0], chat([returns()], says('assistant', ANSWER))]),
  'a result that only its span has': trace('t', [steps[0], steps[1], chat([], says('assistant', ANSWER))]),
  'a first answer that was not recorded': trace('t', [chat(asked), steps[1], steps[2]]),
  'a call that two libraries recorded': trace('t', [steps[0], { ...steps[0], under: 0 }, steps[1], steps[2]]),
  'a retried call': trace('t', [chat(asked), ...steps]),
  'indexed attributes': trace('t', [
    {
      'gen_ai.prompt.0.role': 'user',
      'gen_ai.prompt.0.content': ASK,
      'gen_ai.prompt.1.role': 'assistant',
      'gen_ai.prompt.1.tool_calls.0.name': 'track',
      'gen_ai.prompt.1.tool_calls.0.arguments': args,
      'gen_ai.prompt.2.role': 'tool',
      'gen_ai.prompt.2.content': found,
      'gen_ai.completion.0.content': ANSWER,
    },
  ]),
  OpenInference: trace('t', [
    {
      'llm.input_messages.0.message.role': 'user',
      'llm.input_messages.0.message.contents.0.message_content.type': 'text',
      'llm.input_messages.0.message.contents.0.message_content.text': ASK,
      'llm.output_messages.0.message.tool_calls.0.tool_call.function.name': 'track',
      'llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments': args,
    },
    { 'tool.name': 'track', 'input.value': args, 'output.value': found },
    steps[2],
  ]),
  'AI SDK telemetry': trace('t', [
    {
      'ai.prompt.messages': JSON.stringify([user(ASK)]),
      'ai.response.toolCalls': JSON.stringify([{ toolCallId: 'a', toolName: 'track', input: args }]),
    },
    { 'ai.toolCall.name': 'track', 'ai.toolCall.id': 'a', 'ai.toolCall.result': found },
    { 'ai.prompt.messages': JSON.stringify([user(ASK), calls('track'), returns()]), 'ai.response.text': ANSWER },
  ]),
  'a Langfuse download': { trace: { id: 't' }, observations },
  'a page of Langfuse observations': { data: observations, meta: { page: 1 } },
  'a Langfuse trace whose model got a template': {
    id: 't',
    input: ASK,
    output: ANSWER,
    observations: [{ ...observations[0], input: [user(`Context: none. Question: ${ASK}`)] }, observations[1]],
  },
};

test.for(Object.entries(SPELLINGS))('%s gives the conversation once', async ([, log]) => {
  const { transcripts, records, skipped } = await importLog(log);
  expect(transcripts).toEqual([PARCEL]);
  expect(records[0].scenario).toBe('t');
  expect(skipped).not.toHaveProperty(['tool result without a call']);
});

test("a session's traces are one conversation, across files and in the order of time", async () => {
  const session = { 'gen_ai.conversation.id': 'c' };
  const later = chat([...asked, says('assistant', ANSWER), says('user', 'Thanks')], says('assistant', 'Bye'));
  const { transcripts, records } = await importFiles({
    a: trace('second', [later, session], 10),
    b: trace('first', [...steps, session]),
  });
  expect(transcripts).toEqual([[...PARCEL, '2 user: Thanks', '2 agent: Bye']]);
  expect(records[0].scenario).toBe('c');
});

test.for([1, undefined])("a sub-agent's words stay out and its tools stay in (parent: %s)", async (under) => {
  const inner = [says('system', 'You are the depot.'), says('user', 'Internal question')];
  const scanned = [...inner, calls('scan', 'b'), returns('b')];
  const { transcripts, skipped } = await importLog(
    trace('t', [
      steps[0],
      steps[1],
      { ...chat(inner, calls('scan', 'b')), under },
      { ...tool('scan'), under },
      { ...chat(scanned, says('assistant', 'A long internal answer')), under },
      steps[2],
    ]),
  );
  expect(transcripts).toEqual([PARCEL.toSpliced(2, 0, '1 scan({"parcel":7}) = {"city":"Leeds"}')]);
  expect(Object.values(skipped)).toEqual([2]);
});

test.each([
  ['spans', [{ ...tool('refund'), under: 1 }]],
  [
    'model calls',
    [
      chat([says('system', 'Billing'), says('user', 'Refund')], calls('refund', 'b')),
      chat(
        [says('system', 'Billing'), says('user', 'Refund'), calls('refund', 'b'), returns('b')],
        says('assistant', 'Ok'),
      ),
    ].map((step) => ({ ...step, 'gen_ai.operation.name': 'chat', under: 0 })),
  ],
])("a call that only %s show is kept when the trace's own output lists others", async (_, inner) => {
  const output = [calls('billing'), returns(), calls('track', 'c'), returns('c'), says('assistant', ANSWER)];
  const whole = { ...chat(asked, ...output), 'gen_ai.operation.name': 'invoke_agent' };
  const spans = [whole, { ...tool('billing'), under: 0 }, ...inner, { ...tool('app.track'), under: 0 }];
  const { transcripts } = await importLog(jsonLines(trace('t', spans)));
  const made = ['billing', 'refund', 'track'].map((name) => `1 ${name}(${args}) = ${found}`);
  expect(transcripts).toEqual([[PARCEL[0], ...made, PARCEL[2]]]);
});

test('a guardrail before and a title after are not the user speaking', async () => {
  const aside = (prompt) => chat([says('system', prompt), says('user', `Text: ${ASK}`)], says('assistant', 'ok'));
  const main = chat([says('system', 'Help.'), ...asked], says('assistant', ANSWER));
  const { transcripts, skipped } = await importLog(trace('t', [aside('Is it safe?'), main, aside('Name it.')]));
  expect(transcripts).toEqual([[PARCEL[0], PARCEL[2]]]);
  expect(skipped).toEqual({ 'model call beside the conversation': 2 });
});

test("a tool span's error fails the call, whatever the model was told", async () => {
  const { records } = await importLog(trace('t', steps.with(1, { ...steps[1], status: { code: 'ERROR' } })));
  expect(records[0].events[1].error).toBe(found);
  expect(records[0].events[1]).not.toHaveProperty('result');
});

test('an image in a repeated history is counted once', async () => {
  const first = user([{ type: 'text', text: 'See' }, { type: 'image_url' }]);
  const { skipped, transcripts } = await importLog(
    jsonLines([
      { session_id: 1, messages: [first], response: 'A cat' },
      { session_id: 1, messages: [first, agent('A cat'), user('Sure?')], response: 'Yes' },
    ]),
  );
  expect(transcripts).toEqual([['1 user: See', '1 agent: A cat', '2 user: Sure?', '2 agent: Yes']]);
  expect(skipped).toEqual({ image: 1 });
});
