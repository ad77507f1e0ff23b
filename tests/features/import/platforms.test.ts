import { gzipSync } from 'node:zlib';
import papa from 'papaparse';
import { describe, expect, test } from 'vitest';
import { agent, importFiles, importLog, jsonLines, PARCEL, user } from './support.ts';

const [ASK, ANSWER] = ['Where is parcel 7?', 'In Leeds.'];
const [args, found] = [{ parcel: 7 }, { city: 'Leeds' }];
const FAILED = PARCEL.with(1, '1 track({"parcel":7}) failed: lost');
const made = { id: 'a', type: 'function', function: { name: 'track', arguments: JSON.stringify(args) } };
const asking = { role: 'assistant', tool_calls: [made] };
const told = (content) => ({ role: 'tool', tool_call_id: 'a', content });
const asCsv = (rows) =>
  papa.unparse(rows.map((row) => Object.fromEntries(Object.entries(row).map(([key, value]) => [key, asCell(value)]))));
const asCell = (value) => (typeof value === 'object' && value ? JSON.stringify(value) : value);

const adkEvents = [
  { author: 'user', content: { role: 'user', parts: [{ text: ASK, function_call: null }] } },
  { author: 'depot', content: { role: 'model', parts: [{ functionCall: { name: 'adk_request_confirmation' } }] } },
  { author: 'depot', content: { role: 'model', parts: [{ functionCall: { id: 'a', name: 'track', args } }] } },
  {
    author: 'depot',
    content: { role: 'user', parts: [{ functionResponse: { id: 'a', name: 'track', response: found } }] },
  },
  { author: 'depot', partial: true, content: { role: 'model', parts: [{ text: 'In' }] } },
  { author: 'depot', content: { role: 'model', parts: [{ text: ANSWER }] } },
  { author: 'depot', actions: { stateDelta: { seen: true } } },
].map((event) => ({ invocationId: 'e', ...event }));
const evalSet = (intermediate_data) => ({
  eval_cases: [
    {
      eval_id: 'c',
      conversation: [{ user_content: adkEvents[0].content, final_response: adkEvents[5].content, intermediate_data }],
    },
  ],
});
const node = (parent, role, content, more) => ({ parent, message: { author: { role }, content, ...more } });
const text = (words) => ({ content_type: 'text', parts: [words] });
const sample = (outcome) => ({
  id: 1,
  epoch: 1,
  target: '',
  attachments: { f0: ASK },
  messages: [
    user('attachment://f0'),
    { role: 'assistant', content: '', tool_calls: [{ id: 'a', function: 'track', arguments: args }] },
    { ...told(''), function: 'track', ...outcome },
    agent([{ type: 'text', text: ANSWER }]),
  ],
});
const pydantic = (outcome) => [
  { kind: 'request', parts: [{ part_kind: 'user-prompt', content: ASK }] },
  { kind: 'response', parts: [{ part_kind: 'tool-call', tool_name: 'track', tool_call_id: 'a', args }] },
  { kind: 'request', parts: [{ tool_name: 'track', tool_call_id: 'a', ...outcome }] },
  { kind: 'response', parts: [{ part_kind: 'text', content: ANSWER }] },
];

const runs = (thread_id, tool = { outputs: { output: found } }) =>
  [
    { run_type: 'chain', inputs: { question: ASK }, outputs: { answer: ANSWER } },
    { run_type: 'llm', inputs: { prompts: [`Human: ${ASK}`] }, outputs: { generations: [[{ message: asking }]] } },
    { run_type: 'tool', inputs: { input: "{'parcel': 7}" }, outputs: null, ...tool },
  ].map((run, index) => ({
    id: `${thread_id}${index}`,
    name: 'track',
    trace_id: `${thread_id}0`,
    parent_run_id: index > 0 ? `${thread_id}0` : null,
    session_id: 'the-project',
    start_time: `2026-01-01T00:00:00.00000${index}`,
    extra: { metadata: { thread_id } },
    ...run,
  }));
const steps = (tool) => [
  { type: 'GENERATION', input: [user(ASK)], output: asking },
  { type: 'TOOL', name: 'track', input: args, output: found, ...tool },
  { type: 'GENERATION', input: [user(ASK), asking, told(JSON.stringify(found))], output: agent(ANSWER) },
];
const observed = (list) =>
  list.map((fields, index) => ({
    id: `o${index}`,
    name: 'step',
    traceId: 't',
    startTime: `2026-01-01T00:00:0${index}Z`,
    ...fields,
  }));
const download = (list, trace) => ({ trace: { id: 't', ...trace }, observations: observed(list) });
const blob = steps().map((fields, index) => ({
  id: `o${index}`,
  trace_id: 't',
  parent_observation_id: '',
  start_time: `2026-01-01 00:00:00.00000${index}`,
  ...fields,
}));
const spans = (list) =>
  list.map(({ name, ...attributes }, index) => ({
    name,
    trace_id: 't',
    span_id: `s${index}`,
    parent_id: index > 0 ? 's0' : null,
    start_time: index,
    attributes,
  }));
const callAsText = JSON.stringify([made]);

test.for(
  Object.entries({
    'an ADK session': { id: 's', appName: 'shop', events: adkEvents },
    'ADK events': jsonLines(adkEvents),
    'an ADK eval set with events': evalSet({ invocation_events: adkEvents.slice(2, 4) }),
    'an ADK eval set with tool uses': evalSet({
      tool_uses: [{ name: 'track', args }],
      tool_responses: [{ name: 'track', response: found }],
    }),
    'a ChatGPT export': {
      current_node: 'e',
      mapping: {
        e: node('d', 'assistant', text(ANSWER), { recipient: 'all' }),
        root: { parent: null, message: null },
        a: node('root', 'user', text(ASK)),
        edited: node('root', 'user', text('Where is parcel 8?')),
        b: node('a', 'assistant', { content_type: 'thoughts', thoughts: [] }),
        c: node('b', 'assistant', { content_type: 'code', text: JSON.stringify(args) }, { recipient: 'track' }),
        d: node('c', 'tool', text(JSON.stringify(found))),
      },
    },
    'an Inspect log with NaN in it': JSON.stringify({
      status: 'success',
      eval: { task: 'NaN' },
      stderr: 0,
      samples: [sample({ content: JSON.stringify(found) })],
    }).replace('"stderr":0', '"stderr":NaN'),
    'Pydantic AI messages': pydantic({ part_kind: 'tool-return', content: found }),
    SGD: {
      dialogue_id: '1',
      turns: [
        { speaker: 'USER', utterance: ASK, frames: [] },
        {
          speaker: 'SYSTEM',
          utterance: ANSWER,
          frames: [{ service_call: { method: 'track', parameters: args }, service_results: found }],
        },
      ],
    },
    'LangSmith runs': jsonLines(runs('t').reverse()),
    'nested LangSmith runs': { ...runs('t')[0], child_runs: runs('t').slice(1) },
    'a LangSmith table': asCsv(runs('t')),
    "Langfuse's export to blob storage": gzipSync(jsonLines(blob.toReversed())),
    "Langfuse's table": asCsv(observed(steps())),
    "Langfuse's table in gzip": gzipSync(asCsv(observed(steps()))),
    "the spans of Langfuse's SDK": spans([
      {},
      ...steps().map(({ type, name, input, output }) => ({
        name,
        'langfuse.observation.type': type.toLowerCase(),
        'langfuse.observation.input': JSON.stringify(input),
        'langfuse.observation.output': JSON.stringify(output),
      })),
    ]),
    'a tool span with a prefix': download(steps({ name: 'execute_tool track' })),
    'a tool span with an unknown prefix': download(steps({ name: 'depot.track' })),
    'a tool span inside another': download(
      steps().toSpliced(2, 0, { ...steps()[1], name: 'running tool: track', parentObservationId: 'o1' }),
    ),
    'a flattened prompt below the real one': download([
      { ...steps()[0], id: 'outer' },
      { type: 'GENERATION', parentObservationId: 'outer', input: `developer: Help.\nuser: ${ASK}`, output: 'None' },
      ...steps().slice(1),
    ]),
    'calls written as text': download([
      { ...steps()[0], output: [agent(callAsText)] },
      { ...steps()[1], type: 'SPAN', name: 'step', metadata: { attributes: { 'gen_ai.tool.name': 'track' } } },
      { ...steps()[2], input: [user(ASK), { role: 'tool', content: callAsText }, { role: 'tool', content: found }] },
    ]),
    'an answer as a Python dict, and wrapped arguments': download([steps({ input: { input: args } })[1]], {
      input: JSON.stringify({ contents: ASK }),
      output: `{'role': 'assistant', 'text': "${ANSWER}", 'meta': None}`,
    }),
    "a decorator's arguments": download([steps({ input: { args: [], kwargs: args } })[1]], {
      input: { message: ASK },
      output: ANSWER,
    }),
  }),
)('%s gives the conversation', async ([, log]) => {
  expect((await importLog(log)).transcripts).toEqual([PARCEL]);
});

test.for(
  Object.entries({
    Inspect: sample({ error: { type: 'unknown', message: 'lost' } }),
    'Pydantic AI': pydantic({ part_kind: 'tool-return', content: 'lost', outcome: 'failed' }),
    "Pydantic AI's retry": pydantic({ part_kind: 'retry-prompt', content: 'lost' }),
    LangSmith: runs('t', { error: 'lost' }),
    "a span that holds LangChain's tool message": spans([
      {
        'openinference.span.kind': 'CHAIN',
        'input.value': JSON.stringify({ messages: [user(ASK)] }),
        'output.value': JSON.stringify({ messages: [user(ASK), asking, told('lost'), agent(ANSWER)] }),
      },
      {
        'tool.name': 'track',
        'output.value': JSON.stringify({ type: 'tool', data: { ...told('lost'), status: 'error' } }),
      },
    ]),
  }),
)('a failed call in %s stays one', async ([, log]) => {
  expect((await importLog(log)).transcripts).toEqual([FAILED]);
});

test("LangSmith's threads are the conversations, and its project is not", async () => {
  const { records } = await importLog([...runs('ann'), ...runs('bo')]);
  expect(records.map(({ scenario }) => scenario)).toEqual(['ann', 'bo']);
});

test("Rasa's sessions are conversations, and only custom actions are calls", async () => {
  const events = [
    { event: 'action', name: 'action_session_start' },
    { event: 'session_started' },
    { event: 'user', text: ASK },
    { event: 'action', name: 'ask_details' },
    { event: 'active_loop', name: 'ask_details' },
    { event: 'action', name: 'action_track' },
    { event: 'action', name: 'utter_where' },
    { event: 'bot', text: ANSWER, data: { buttons: [{ title: 'Thanks', payload: '/thank' }], custom: { eta: 2 } } },
    { event: 'action', name: 'action_listen' },
    { event: 'session_started' },
    { event: 'user', text: 'EXTERNAL: remind', metadata: { is_external: true } },
    { event: 'user', text: 'Hello' },
  ];
  const first = [PARCEL[0], '1 action_track({}) = undefined', `${PARCEL[2]}\n\n[Thanks]\n\neta: 2`];
  expect((await importLog({ sender_id: 'u', events })).transcripts).toEqual([first, ['1 user: Hello']]);
  const published = [2, 5, 6, 7].map((index) => ({ sender_id: 'u', timestamp: index, ...events[index] }));
  expect((await importLog(jsonLines(published))).transcripts).toEqual([first]);
});

describe('requests without a conversation id', () => {
  const response = (id, previous_response_id, input, ...output) => ({
    request: { model: 'm', input, previous_response_id },
    response: { id, object: 'response', output },
  });
  const chain = [
    response('r1', undefined, ASK, { type: 'function_call', call_id: 'a', ...made.function }),
    response('r2', 'r1', [{ type: 'function_call_output', call_id: 'a', output: found }], agent(ANSWER)),
  ];

  test('are joined by previous_response_id, in any order and across files', async () => {
    const { transcripts, skipped } = await importFiles({ a: jsonLines([chain[1]]), b: jsonLines([chain[0]]) });
    expect([transcripts, skipped]).toEqual([[PARCEL], {}]);
  });

  test('a second try replaces the first, and another question is a branch', async () => {
    const more = [
      ['Sure?', 'Hm'],
      ['Sure?', 'Yes'],
      ['When?', 'Now'],
    ];
    const log = [...chain, ...more.map(([asked, answer]) => response(answer, 'r2', asked, agent(answer)))];
    const { transcripts, skipped } = await importLog(log);
    expect(transcripts).toEqual(
      more.slice(1).map(([asked, answer]) => [...PARCEL, `2 user: ${asked}`, `2 agent: ${answer}`]),
    );
    expect(skipped).toEqual({ 'alternative answer': 1 });
  });

  test('a chain whose start is missing says so', async () => {
    const { skipped } = await importLog([response('r9', 'r8', 'Sure?', agent('Yes'))]);
    expect(skipped).toEqual({ 'start of a conversation, whose response is not in the log': 1 });
  });

  test('are joined where one repeats another, and two people with the same opening stay two', async () => {
    const opening = { messages: [user('Hi')], response: 'Hello' };
    const next = { messages: [user('Hi'), agent('Hello'), user(ASK)], response: ANSWER };
    const { transcripts } = await importLog([next, opening, opening]);
    expect(transcripts.map((lines) => lines.length)).toEqual([4, 2]);
  });

  test('traces that repeat each other are one conversation', async () => {
    const later = {
      trace: { id: 'u', input: [user(ASK), agent(ANSWER), user('Thanks')], output: 'Bye' },
      observations: [],
    };
    const { transcripts } = await importLog([later, download(steps())]);
    expect(transcripts).toEqual([[...PARCEL, '2 user: Thanks', '2 agent: Bye']]);
  });
});

test.for([
  [spans([{ 'gen_ai.operation.name': 'chat' }]), 'holds no messages'],
  [[{ span_id: 's', span_parents: [], input: [user(ASK)], output: ANSWER }], 'tracing tool that is not known'],
  [Buffer.from('PK\x03\x04\0'), 'inspect log convert'],
  [gzipSync(jsonLines(blob)).subarray(0, 60), 'gzip file is cut short'],
])('what cannot be read is refused with its cause (%#)', async ([log, cause]) => {
  await expect(importLog(log)).rejects.toThrow(cause);
});
