import { expect, test } from 'vitest';
import { agent, importLog, PARCEL, user } from './support.ts';

const [ASK, ANSWER] = ['Where is parcel 7?', 'In Leeds.'];
const [args, found] = [{ parcel: 7 }, { city: 'Leeds' }];

test.for([
  [
    'an AI SDK result beside its prompt',
    { prompt: ASK },
    {
      response: {
        messages: [
          agent([{ type: 'tool-call', toolCallId: 'a', toolName: 'track', input: args }]),
          { role: 'tool', content: [{ type: 'tool-result', toolCallId: 'a', output: { type: 'json', value: found } }] },
          agent(ANSWER),
        ],
      },
    },
  ],
  [
    'a LangChain state that repeats its input',
    { messages: [user(ASK)] },
    {
      messages: [
        { type: 'human', content: ASK },
        { type: 'ai', content: '', tool_calls: [{ id: 'a', name: 'track', args }] },
        { type: 'tool', tool_call_id: 'a', content: JSON.stringify(found) },
        { type: 'ai', content: ANSWER },
      ],
    },
  ],
])('%s is one conversation', async ([, input, output]) => {
  expect((await importLog([{ input, output }])).transcripts).toEqual([PARCEL]);
});

test.for([[{ messages: [user(ASK)] }], [[{ role: 'user', parts: [{ type: 'text', text: ASK }] }]]])(
  "an output that is only text is the agent's answer: %j",
  async ([input]) => {
    const { transcripts } = await importLog([{ input, output: { text: ANSWER } }]);
    expect(transcripts).toEqual([[`1 user: ${ASK}`, `1 agent: ${ANSWER}`]]);
  },
);

test("text beside an Anthropic tool result is the user's next message", async () => {
  const result = { type: 'tool_result', tool_use_id: 'a', content: JSON.stringify(found) };
  const { transcripts } = await importLog([
    user(ASK),
    agent([{ type: 'tool_use', id: 'a', name: 'track', input: args }]),
    user([result, { type: 'text', text: 'Well?' }]),
    agent(ANSWER),
  ]);
  expect(transcripts).toEqual([[...PARCEL.slice(0, 2), '2 user: Well?', `2 agent: ${ANSWER}`]]);
});
