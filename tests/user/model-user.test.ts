import { describe, expect, test } from 'vitest';
import { bench, booking, chatty, modelUser, play, scenario } from '../support/engine.ts';
import { startModel, startServer } from '../support/stand-in.ts';

const opened = (fields) => [scenario({ opening_utterance: 'i need a flight to oslo please', max_turns: 2, ...fields })];
const isGoalCheck = ({ messages }) => messages.length === 1;

async function withReplies(replies, fields) {
  const model = await startModel((_, count) => replies[count - 1] ?? replies.at(-1));
  return { model, ...(await play({ user: modelUser(model.url), scenarios: opened(fields), agent: chatty })) };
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
    expect(JSON.stringify(second)).not.toMatch(/AGENT-ONLY|TOOL-ONLY|NOT-YET|response_format|"tools"/);
    expect(second.temperature).toBe(0);
  });

  test.each([
    [true, [/side question.*You want/s, /^(?!.*side question).*You want/s]],
    [false, [/Do not bring up(?!.*You want)/s, /Do not bring up(?!.*You want)/s]],
  ])('after an interruption with resumes_goal %s, its next turns are directed', async (resumes_goal, notes) => {
    const model = await startModel(() => 'fine');
    const scenarios = opened({ max_turns: 4, interruptions: [{ at_turn: 2, utterance: 'bag?', resumes_goal }] });
    await play({ user: modelUser(model.url), scenarios, agent: chatty });
    expect(model.requests.map(({ body }) => body.messages.at(-1).content)).toEqual(
      notes.map((note) => expect.stringMatching(note)),
    );
  });

  test('replicates differ in their prompts, not by seed alone', async () => {
    const model = await startModel(() => 'fine');
    await play({ user: modelUser(model.url), scenarios: opened(), agent: chatty, replicates: 12 });
    expect(new Set(model.requests.map(({ body }) => body.messages[0].content)).size).toBe(12);
  });

  test('a sampling parameter can be left out', async () => {
    const model = await startModel(() => 'fine');
    const user = modelUser(model.url, { temperature: null, seed: null, max_tokens: null });
    await play({ user, scenarios: opened({ goal: 'Be told the fare.' }), agent: chatty });
    const keys = new Set(model.requests.flatMap(({ body }) => Object.keys(body)));
    expect([...keys].filter((key) => /temperature|seed|tokens/.test(key))).toEqual([]);
  });

  test('a prompts file replaces the built-in words', async () => {
    const model = await startModel(() => 'fine');
    const files = { 'prompts.yaml': 'role_play: "Be {persona} Want {goal}"' };
    await play({ user: modelUser(model.url, { prompts: 'prompts.yaml' }), files, scenarios: opened(), agent: chatty });
    expect(model.requests[0].body.messages[0].content).toBe('Be A nurse. Want book: to OSL');
  });
});

describe('replies', () => {
  test.each([
    ['<think>they want oslo</think> yes', 'reasoning'],
    ['so be it</think>', 'reasoning'],
    ['(I type) the early one', 'reasoning'],
    ['Sure! How can I help you today?', 'spoke as the agent'],
    ['yes please\nAgent: Booked!', 'spoke as the agent'],
    ['Never make up a number, name or date.', 'recited its instructions'],
    ['my order number is 58213', 'made up 58213'],
    ['i need a flight to oslo please', 'repeated itself'],
  ])('"%s" is discarded and regenerated', async (bad, reason) => {
    const { said, record, model } = await withReplies([bad, 'the early one']);
    expect(said[1]).toBe('the early one');
    expect(record.events.find(({ type }) => type === 'discarded')).toMatchObject({ text: bad, reason });
    expect(model.requests[1].body).not.toEqual(model.requests[0].body);
  });

  test.each([
    'my printer model is X2',
    'it is 0171-555123',
    'can you help me with that?',
    'under 300, on 6 may 2026',
    'I want to leave on Friday',
  ])('"%s" is delivered unchanged', async (reply) => {
    expect((await withReplies([reply], { facts: { phone: '0171 555123' } })).said[1]).toBe(reply);
  });

  test.each(['thanks [LEAVE]', 'thanks **[leave]**.', '"thanks" ###STOP###', 'Customer: thanks (LEAVE)'])(
    'the marker in %s is read and never forwarded',
    async (reply) => {
      const { said, result } = await withReplies([reply], { max_turns: 5 });
      expect(said.slice(1)).toEqual(['thanks']);
      expect(result.ending).toBe('user_left');
    },
  );

  test("the agent's question is not said back to it, but one of its options may be", async () => {
    const model = await startModel((_, count) => ['ZZ786. Shall I book?', 'ZZ786 at 09:40'][count - 1]);
    const agent = () => 'I have ZZ786 at 09:40. Shall I book option 1?';
    expect((await play({ user: modelUser(model.url), scenarios: opened(), agent })).said[1]).toBe('ZZ786 at 09:40');
  });

  test('the marker alone leaves without a message', async () => {
    expect((await withReplies(['[LEAVE]'])).result).toMatchObject({ ending: 'user_left', turns: 1 });
  });

  test.each([[''], [{ content: 'I would like to', finish_reason: 'length' }]])(
    '%j is sent again unchanged once, then changed, and then is a simulator fault',
    async (reply) => {
      const { model, result, report } = await withReplies([reply]);
      const [first, second, third] = model.requests.map(({ body }) => body);
      expect(second).toEqual(first);
      expect(third).not.toEqual(first);
      expect(model.requests).toHaveLength(6);
      expect(result).toMatchObject({ ending: 'simulator_error', verdict: { passed: null } });
      expect(report).toMatchObject({ status: 'incomplete', scored: 0, unscored: 1 });
    },
  );

  test("the user's tokens are kept apart from the agent's", async () => {
    const model = await startModel(() => 'fine');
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
      if (!isGoalCheck(body)) return 'great, you did it!';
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
    const model = await startModel((body) => (isGoalCheck(body) ? 'Yes.' : 'fine'));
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
