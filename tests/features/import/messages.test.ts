import { describe, expect, test } from 'vitest';
import { agent, importLog, jsonLines, PARCEL, user } from './support.ts';

const [ASK, ANSWER, SYSTEM] = ['Where is parcel 7?', 'In Leeds.', 'Be brief.'];
const [args, found] = [{ parcel: 7 }, { city: 'Leeds' }];
const [argsText, foundText] = [JSON.stringify(args), JSON.stringify(found)];
const system = { role: 'system', content: SYSTEM };
const calling = (...calls) => ({
  role: 'assistant',
  tool_calls: calls.map(([id, name, text = '{}']) => ({ id, type: 'function', function: { name, arguments: text } })),
});
const returning = (tool_call_id, content) => ({ role: 'tool', tool_call_id, content });
const chat = [system, user(ASK), calling(['a', 'track', argsText]), returning('a', foundText), agent(ANSWER)];
const langChain = [
  ['system', 'SystemMessage', { content: SYSTEM }],
  ['human', 'HumanMessage', { content: ASK }],
  ['ai', 'AIMessage', { content: '', tool_calls: [{ id: 'a', name: 'track', args }] }],
  ['tool', 'ToolMessage', { content: foundText, tool_call_id: 'a' }],
  ['ai', 'AIMessageChunk', { content: ANSWER }],
];
const text = (value) => ({ type: 'text', text: value });

const SPELLINGS = {
  'OpenAI chat': { messages: chat },
  'a bare list of messages': chat,
  'a line per message': jsonLines(chat),
  'a request beside its response': {
    request: { messages: chat.slice(0, -1) },
    response: { choices: [{ message: agent(ANSWER) }] },
  },
  'OpenAI function calls': {
    messages: [
      system,
      user(ASK),
      { role: 'assistant', content: null, function_call: { name: 'track', arguments: argsText } },
      { role: 'function', name: 'track', content: foundText },
      agent(ANSWER),
    ],
  },
  'OpenAI Responses': {
    instructions: SYSTEM,
    input: [
      user([{ type: 'input_text', text: ASK }]),
      { type: 'function_call', id: 'fc', call_id: 'a', name: 'track', arguments: argsText },
      { type: 'function_call_output', call_id: 'a', output: foundText },
    ],
    output: [{ type: 'message', ...agent([{ type: 'output_text', text: ANSWER }]) }],
  },
  Anthropic: {
    system: [text(SYSTEM)],
    messages: [
      user(ASK),
      agent([{ type: 'tool_use', id: 'a', name: 'track', input: args }]),
      user([{ type: 'tool_result', tool_use_id: 'a', content: [text(foundText)] }]),
      agent([text(ANSWER)]),
    ],
  },
  'AI SDK model messages': [
    system,
    user(ASK),
    agent([{ type: 'tool-call', toolCallId: 'a', toolName: 'track', input: args }]),
    { role: 'tool', content: [{ type: 'tool-result', toolCallId: 'a', output: { type: 'json', value: found } }] },
    agent(ANSWER),
  ],
  'AI SDK UI messages': [
    { role: 'system', parts: [text(SYSTEM)] },
    { role: 'user', parts: [text(ASK)] },
    {
      role: 'assistant',
      parts: [
        { type: 'step-start' },
        { type: 'tool-track', toolCallId: 'a', state: 'output-available', input: args, output: found },
        text(ANSWER),
      ],
    },
  ],
  'AI SDK 4 UI messages': [
    system,
    user(ASK),
    {
      ...agent(ANSWER),
      toolInvocations: [{ state: 'result', toolCallId: 'a', toolName: 'track', args, result: found }],
    },
  ],
  'LangChain, dumped': { messages: langChain.map(([type, , fields]) => ({ type, ...fields })) },
  'LangChain, stored': langChain.map(([type, , data]) => ({ type, data })),
  'LangChain, serialised': langChain.map(([, name, kwargs]) => ({
    lc: 1,
    type: 'constructor',
    id: ['x', name],
    kwargs,
  })),
  Gemini: {
    systemInstruction: { parts: [{ text: SYSTEM }] },
    contents: [
      { role: 'user', parts: [{ text: ASK }] },
      { role: 'model', parts: [{ functionCall: { name: 'track', args } }] },
      { role: 'user', parts: [{ functionResponse: { name: 'track', response: found } }] },
      { role: 'model', parts: [{ text: ANSWER }] },
    ],
  },
  ShareGPT: [
    {
      system: SYSTEM,
      conversations: [
        { from: 'human', value: ASK },
        { from: 'function_call', value: JSON.stringify({ name: 'track', arguments: args }) },
        { from: 'observation', value: foundText },
        { from: 'gpt', value: ANSWER },
      ],
    },
  ],
  CSV: `Conversation ID,Role,Text,Tool name,Tool arguments
c,system,${SYSTEM},,
c,Customer:,${ASK},,
c,tool,"{""city"":""Leeds""}",track,"{""parcel"":7}"
c,Bot,${ANSWER},,
`,
  'a line of runs export': { scenario: 's', replicate: 0, ending: 'user_left', passed: null, messages: chat },
};

test.for(Object.entries(SPELLINGS))('%s gives the same conversation', async ([, log]) => {
  const { records, transcripts, skipped, run } = await importLog(log);
  expect(transcripts).toEqual([PARCEL]);
  expect(records[0]).toMatchObject({ system_prompt: SYSTEM, ending: 'user_left' });
  expect(records[0].events.map(({ source }) => source)).toEqual(['logged', 'reported', undefined]);
  expect(skipped).toEqual({});
  expect(run.results()[0].verdict).toBeUndefined();
  expect(run.manifest).toMatchObject({ status: 'complete', planned: 1, system: { sees_tools: true } });
  expect(run.manifest.simulated_user).toBeUndefined();
});

describe('turns', () => {
  test('a greeting is turn 0, and every user message starts a turn', async () => {
    const { transcripts, records } = await importLog([
      agent('Hi'),
      user('a'),
      user('b'),
      agent('c'),
      agent('d'),
      user('e'),
    ]);
    expect(transcripts[0]).toEqual(['0 agent: Hi', '1 user: a', '2 user: b', '2 agent: c', '2 agent: d', '3 user: e']);
    expect(records[0].ending).toBe('unanswered');
  });

  test('a stop marker becomes the ending', async () => {
    const endings = [user('Thanks. ###STOP###'), user('###TRANSFER###'), agent('Bye ###STOP###')];
    const { records, transcripts } = await importLog(jsonLines(endings.map((last) => [user('a'), agent('b'), last])));
    expect(records.map(({ ending }) => ending)).toEqual(['user_left', 'user_left', 'agent_ended']);
    expect(transcripts.map((lines) => lines.at(-1))).toEqual(['2 user: Thanks.', '1 agent: b', '1 agent: Bye']);
    expect(records[0].events.at(-1).leaving).toBe(true);
  });

  test('what a record cannot hold is counted', async () => {
    const { transcripts, skipped } = await importLog([
      user([{ type: 'image_url', image_url: { url: 'x' } }]),
      agent([{ type: 'thinking', thinking: 'hm' }, text('A cat.'), { type: 'hologram' }, text('Grey.')]),
      returning('nobody', 'lost'),
      agent(''),
    ]);
    expect(transcripts[0]).toEqual(['1 user: [image]', '1 agent: A cat.\nGrey.']);
    expect(skipped).toEqual({
      image: 1,
      reasoning: 1,
      'part of the type "hologram"': 1,
      'tool result without a call': 1,
      'empty message': 1,
    });
  });
});

describe('tool calls', () => {
  const toolsOf = async (...messages) => (await importLog([user('go'), ...messages])).transcripts[0].slice(1);

  test('pair by id, also where results come in another order and ids are used again', async () => {
    const lines = await toolsOf(
      calling(['x', 'never']),
      agent('Again.'),
      calling(['x', 'one'], ['y', 'two']),
      returning('y', '2'),
      returning('x', '1'),
      calling(['x', 'three'], ['x', 'four']),
      returning('x', '3'),
      returning('x', '4'),
    );
    expect(lines).toEqual([
      '1 never({}) = undefined',
      '1 agent: Again.',
      ...['one', 'two', 'three', 'four'].map((name, index) => `1 ${name}({}) = "${index + 1}"`),
    ]);
  });

  test.for([
    user([{ type: 'tool_result', tool_use_id: 'a', content: 'Error: no', is_error: true }]),
    { type: 'tool', tool_call_id: 'a', content: 'no', status: 'error' },
    { role: 'tool', content: [{ type: 'tool-result', toolCallId: 'a', output: { type: 'error-text', value: 'no' } }] },
    returning('a', 'Error: no'),
  ])('a failure is kept as one: %j', async (failure) => {
    expect((await toolsOf(calling(['a', 'pay']), failure))[0]).toMatch(/^1 pay\(\{\}\) failed: (Error: )?no$/);
  });

  test('broken arguments stay text, and long numbers keep their digits', async () => {
    expect(await toolsOf(calling(['a', 'f', '{"x":'], ['b', 'g', '{"id": 1234567890123456789}']))).toEqual([
      '1 f("{\\"x\\":") = undefined',
      '1 g({"id":"1234567890123456789"}) = undefined',
    ]);
  });
});

describe('corpora', () => {
  test('STAR', async () => {
    const Events = [
      { Agent: 'UserGuide', Action: 'instruct', Text: 'Be rude.' },
      { Agent: 'User', Action: 'utter', Text: 'A room' },
      {
        Agent: 'Wizard',
        Action: 'query',
        APIName: 'find',
        Constraints: [{ Area: '"East"' }, { Cost: '1' }, { Cost: '2' }],
      },
      { Agent: 'KnowledgeBase', Action: 'return_item', APIName: 'find', TotalItems: 0 },
      { Agent: 'Wizard', Action: 'pick_suggestion', Text: 'None.' },
    ];
    const { records, transcripts, skipped } = await importLog({ DialogueID: 4, CompletionLevel: 'Disconnect', Events });
    expect(records[0]).toMatchObject({ scenario: '4', ending: 'unanswered' });
    expect(transcripts[0]).toEqual([
      '1 user: A room',
      '1 find({"Area":"East","Cost":["1","2"]}) = {"Item":null,"TotalItems":0}',
      '1 agent: None.',
    ]);
    expect(Object.values(skipped)).toEqual([1]);
  });

  test('DUO', async () => {
    const dialogue = [
      { speaker: 'Bot', message: 'こんにちは' },
      { speaker: 'Human', message: 'はい' },
    ];
    const { records, transcripts } = await importLog({ dialogue_id: '9', dialogue });
    expect([records[0].scenario, ...transcripts[0]]).toEqual(['9', '0 agent: こんにちは', '1 user: はい']);
  });

  test('an export keeps its scenario, replicate and ending, but not its verdict', async () => {
    const line = { scenario: 's', replicate: 1, ending: 'agent_error', passed: false, messages: [] };
    const { run, skipped } = await importLog(jsonLines([{ ...line, replicate: 0 }, line]));
    expect(
      run.results().map(({ scenario, replicate, ending, verdict }) => [scenario, replicate, ending, verdict]),
    ).toEqual([
      ['s', 0, 'agent_error', undefined],
      ['s', 1, 'agent_error', undefined],
    ]);
    expect(skipped).toEqual({ 'verdict of an exported conversation': 2 });
  });
});
