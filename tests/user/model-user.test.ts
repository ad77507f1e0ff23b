import { describe, expect, test } from 'vitest';
import { bench, booking, chatty, modelUser, play, scenario } from '../support/engine.ts';
import { startModel, startServer } from '../support/stand-in.ts';

const opened = (fields) => [scenario({ opening_utterance: 'i need a flight to oslo please', max_turns: 2, ...fields })];
const isGoalCheck = ({ messages }) => messages.length === 1;

async function withReplies(replies, fields, agent = chatty) {
  const model = await startModel((_, count) => replies[count - 1] ?? replies.at(-1));
  return { model, ...(await play({ user: modelUser(model.url), scenarios: opened(fields), agent })) };
}

describe('what the model is sent', () => {
  test('alternating text with roles swapped, and nothing that is for others', async () => {
    const model = await startModel((_, count) => `reply ${'x'.repeat(count)}`);
    await play({
      user: modelUser(model.url),
      scenarios: opened({
        max_turns: 4,
        facts: { postcode: '01234' },
        context: { customer: 'AGENT-ONLY' },
        constraints: [{ id: 'cap', state_at_turn: 4, utterance: 'NOT-YET' }],
      }),
      agent: (input) => ({ text: chatty(input), toolCalls: [{ name: 'search', result: 'TOOL-ONLY' }] }),
    });
    const [first, second] = model.requests.map(({ body }) => body);
    expect(model.requests).toHaveLength(2);
    expect(second.messages.map(({ role }) => role).join()).toBe('system,user,assistant,user,assistant,user');
    expect(second.messages.slice(0, 3)).toEqual(first.messages.slice(0, 3));
    expect(second.messages[0].content).toContain('01234');
    expect(JSON.stringify(second)).not.toMatch(/AGENT-ONLY|TOOL-ONLY|NOT-YET|"tools"/);
    expect(second.temperature).toBe(0);
  });

  test.each([
    [true, [/side question/, /^(?!.*side question)/s]],
    [false, [/Do not bring up/, /Do not bring up/]],
  ])('after an interruption with resumes_goal %s, its next turns are directed', async (resumes_goal, notes) => {
    const model = await startModel(() => 'book oslo');
    const scenarios = opened({ max_turns: 4, interruptions: [{ at_turn: 2, utterance: 'bag?', resumes_goal }] });
    await play({ user: modelUser(model.url), scenarios, agent: chatty });
    expect(model.requests.map(({ body }) => body.messages.at(-1).content)).toEqual(
      notes.map((note) => expect.stringMatching(note)),
    );
  });

  test('replicates differ in their prompts, not by seed alone', async () => {
    const model = await startModel(() => 'book oslo');
    await play({ user: modelUser(model.url), scenarios: opened(), agent: chatty, replicates: 12 });
    expect(new Set(model.requests.map(({ body }) => body.messages[0].content)).size).toBe(12);
  });

  test('a sampling parameter can be left out', async () => {
    const model = await startModel(() => 'book oslo');
    const user = modelUser(model.url, { temperature: null, seed: null, max_tokens: null });
    await play({ user, scenarios: opened({ goal: 'Be told the fare.' }), agent: chatty });
    const keys = new Set(model.requests.flatMap(({ body }) => Object.keys(body)));
    expect([...keys].filter((key) => /temperature|seed|tokens/.test(key))).toEqual([]);
  });

  test('a prompts file replaces the built-in words', async () => {
    const model = await startModel(() => 'book oslo');
    const files = { 'prompts.yaml': 'role_play: "Be {persona} Want {goal}"' };
    await play({ user: modelUser(model.url, { prompts: 'prompts.yaml' }), files, scenarios: opened(), agent: chatty });
    expect(model.requests[0].body.messages[0].content).toBe('Be A nurse. Want book: to OSL');
  });
});

describe('replies', () => {
  const asked = (replies, fields) =>
    withReplies(
      replies,
      { facts: { order: 'A-7731', postcode: '90417' }, ...fields },
      () => 'What is the order number?',
    );

  test.each([
    ['(I type) A-7731', 'wrote more than its message'],
    ['A-7731\nBot: Thanks.', 'wrote more than its message'],
    ['A-7731 Agent: Thanks. Customer: great', 'wrote more than its message'],
    ['We need to respond as the customer. It is A-7731', 'spoke of its role'],
    ['Never make up a number, name or date. A-7731', 'recited its instructions'],
    ['Sure! How can I help you today?', 'spoke as the agent'],
    ['Could you share your order number?', 'spoke as the agent'],
    ['What is the order number?', 'echoed the agent'],
    ['it is B-7731', 'made up B-7731'],
    ['A-7731, born 14 March 1987', 'made up 14 March 1987'],
    ['A-7731, mail sam@example.org', 'made up sam@example.org'],
    ['A-7731 and 90417', 'gave facts unasked'],
    ["I'm sorry, but I can't do that.", 'left out order A-7731'],
    ['\u200b', 'empty'],
    ['[LEAVE]', 'empty'],
    ['please '.repeat(15_000), 'cut off'],
  ])('%.50s is discarded, and other words are asked for', async (bad, reason) => {
    const { said, record, model } = await asked([bad, 'it is A-7731']);
    expect(said[1]).toBe('it is A-7731');
    expect(record.events.find(({ type }) => type === 'discarded')).toMatchObject({ reason });
    expect(model.requests[1].body).not.toEqual(model.requests[0].body);
  });

  test.each([
    '<think>keep it short</think>A-7731',
    'analysisKeep it short.assistantfinalA-7731',
    '"A-7731" ###STOP###',
    'Customer: A-7731 **[leave]**.',
  ])('only the message in %s is delivered, and the user stays', async (reply) => {
    const { said, record, model } = await asked([reply]);
    expect([said[1], record.ending, model.requests.length]).toEqual(['A-7731', 'turn_limit', 1]);
  });

  test.each(['book my ANNUAL LEAVE', 'the parcel says DO NOT LEAVE', 'book the language model course'])(
    '"%s" is delivered unchanged',
    async (reply) => {
      const { said } = await withReplies([reply], { intent: 'Book a language model course.' });
      expect(said[1]).toBe(reply);
    },
  );

  test('a fact may be spelt another way', async () => {
    const facts = { phone: '0171 555123', birthday: '1991-06-02' };
    const reply = 'it is 0171-555123, and June 2nd, 1991';
    expect((await withReplies([reply], { facts }, () => 'Your phone and birthday?')).said[1]).toBe(reply);
  });

  test("words that never carry the decision give way to a template's, and that is recorded", async () => {
    const { record, model } = await asked(['no idea']);
    expect(record.events.findLast(({ type }) => type === 'user')).toMatchObject({
      text: 'my order is A-7731',
      source: 'rule',
      act: { kind: 'inform', facts: ['order'] },
    });
    expect(model.requests).toHaveLength(2);
  });

  test('in a language with no template, the conversation is unscored', async () => {
    const fields = { facts: { Bestellnummer: 'A-7731' }, intent: 'Ich will die Bestellung stornieren.' };
    const { result } = await withReplies(['Sie ist B-1000.'], fields, () => 'Wie ist die Bestellnummer?');
    expect(result).toMatchObject({ ending: 'simulator_error', error: expect.stringContaining('made up B-1000') });
  });

  test.each([[''], [{ content: 'I would like to', finish_reason: 'length' }]])(
    '%j is sent again unchanged once, then changed, and then is a simulator fault',
    async (reply) => {
      const { model, result, report } = await asked([reply]);
      const [first, second, third] = model.requests.map(({ body }) => body);
      expect(second).toEqual(first);
      expect(third).not.toEqual(first);
      expect(model.requests).toHaveLength(3);
      expect(result).toMatchObject({ ending: 'simulator_error', verdict: { passed: null } });
      expect(report).toMatchObject({ status: 'incomplete', scored: 0, unscored: 1 });
    },
  );

  test("the user's tokens are kept apart from the agent's", async () => {
    const model = await startModel(() => 'book oslo');
    const agent = (input) => ({ text: chatty(input), usage: { inputTokens: 100, outputTokens: 7 } });
    const { result } = await play({ user: modelUser(model.url), scenarios: opened(), agent });
    expect(result.usage).toEqual({
      agent: { calls: 2, input_tokens: 200, output_tokens: 14 },
      user: { calls: 1, input_tokens: 10, output_tokens: 5 },
    });
  });
});

describe('a prose goal', () => {
  const prose = (fields) => opened({ goal: 'Be told the fare.', max_turns: 6, ...fields });

  test('is decided by a separate question, without the role-play', async () => {
    const model = await startModel((body) => {
      if (!isGoalCheck(body)) return 'great, you told me the fare!';
      return `\`\`\`json\n{"reason": "r", "met": ${body.messages[0].content.includes('number5')}}\n\`\`\``;
    });
    const user = modelUser(model.url, { temperature: 0.9 });
    const { result, report } = await play({ user, scenarios: prose(), agent: chatty });
    expect(result).toMatchObject({ ending: 'goal_reached', turns: 3, verdict: { goal: { basis: 'words' } } });
    expect(report.goal.onWordsAlone).toBe(1);
    const checks = model.requests.map(({ body }) => body).filter(isGoalCheck);
    expect(checks.map(({ temperature }) => temperature)).toEqual([0, 0, 0]);
    expect(JSON.stringify(checks)).not.toContain('nurse');
  });

  test('is not asked about while a constraint is still to come', async () => {
    const model = await startModel((body) => (isGoalCheck(body) ? 'Yes.' : 'the fare, please'));
    const scenarios = prose({ constraints: [{ id: 'late', state_at_turn: 4, utterance: 'in euros' }] });
    const { result } = await play({ user: modelUser(model.url), scenarios, agent: chatty });
    expect(result).toMatchObject({ ending: 'goal_reached', turns: 4, usage: { goal_check: { calls: 1 } } });
  });

  test('works on a server that refuses response_format', async () => {
    const { origin } = await startServer((body, response) => {
      response.statusCode = body.response_format ? 400 : 200;
      const reply = { choices: [{ message: { content: 'yes' }, finish_reason: 'stop' }] };
      response.end(JSON.stringify(body.response_format ? { error: { message: 'unknown field' } } : reply));
    });
    const { result } = await play({ user: modelUser(origin), scenarios: prose(), agent: () => booking() });
    expect(result.verdict).toMatchObject({ passed: true, goal: { basis: 'model' } });
  });

  test('that the model cannot decide is unscored, and resuming asks only that again', async () => {
    let answer = 'hard to say';
    let agentCalls = 0;
    const model = await startModel(() => answer);
    const project = bench({
      user: modelUser(model.url),
      scenarios: prose({ max_turns: 1 }),
      agent: () => `fare ${++agentCalls}`,
    });
    const first = await project.run();
    expect(first.report).toMatchObject({ status: 'incomplete', unscored: 1 });
    answer = 'yes';
    const resumed = await project.run({ resume: first.stored });
    expect(resumed.report).toMatchObject({ status: 'complete', completion: { passed: 1 } });
    expect(agentCalls).toBe(1);
  });

  test('is refused up front when nothing can decide it', async () => {
    await expect(play({ scenarios: prose(), agent: chatty })).rejects.toThrow(/goal of trip is prose/);
  });
});
