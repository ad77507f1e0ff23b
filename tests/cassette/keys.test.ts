import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Cassette } from '../../src/cassette/cassette.ts';
import { ConversationMasks } from '../../src/cassette/conversation-masks.ts';
import { Recorder } from '../../src/cassette/recorder.ts';
import { fileStore } from '../../src/cassette/store.ts';
import { UsageTracker } from '../../src/cassette/usage-tracker.ts';
import { blankScenario } from '../../src/run/scoring/logs.ts';
import { ToolRunner } from '../../src/tools/tool-runner.ts';
import { modelUser } from '../../src/user/model-user.ts';
import { DEFAULT_PROMPTS } from '../../src/user/prompts.ts';
import { digestUser } from '../../src/user/simulator.ts';
import { folderWith } from '../support/folders.ts';

const MASKS = { volatile: [], volatileFields: new Set(), personalFields: new Set() };
const SEEDED = { seed: 20_260_401, numRuns: 300 };

// Few pieces, among them the speakers' names, so that histories which differ only in their framing come up.
const pieces = fc.constantFrom('a', 'A', ' ', '\n', 'user', 'agent', '"', '1', 'é', '旅');
const text = fc.string({ unit: pieces, minLength: 1, maxLength: 4 });
const count = fc.integer({ min: 1, max: 50 });

const USER_TURN = {
  history: fc.array(fc.tuple(fc.constantFrom('user', 'agent'), text), { maxLength: 5 }),
  persona: text,
  goal: text,
  instructions: text,
  fact: count,
  seed: count,
  replicate: count,
  focus: fc.constantFrom(undefined, 'resume', 'aside'),
  model: fc.constantFrom('small', 'large', 'Large'),
  temperature: fc.constantFrom(null, 0.2, 0.7),
  max_tokens: count,
  max_turns: count,
  prompt: text,
};

async function isUserHit(cassette, turn) {
  const { history, persona, goal, instructions, fact, seed, replicate, focus, prompt, ...settings } = turn;
  const prompts = { ...DEFAULT_PROMPTS, next: prompt };
  const config = { provider: 'openai_compatible', base_url: 'http://127.0.0.1/v1', ...settings };
  const model = async () => ({
    text: 'qux quux quuz corge',
    finish: 'stop',
    usage: { inputTokens: 1, outputTokens: 1 },
  });
  const actor = { model, prompts, version: digestUser({ config, prompts }), leaksPrompt: () => false };
  const recorder = new Recorder(cassette, new ConversationMasks(cassette, MASKS), new UsageTracker());
  const scenario = { ...blankScenario('s'), persona, goal, instructions, seed };
  const user = modelUser(actor, { scenario, facts: { fact }, replicate, recorder, now: new Date(0), onDiscard() {} });
  for (const [type, said] of history) recorder.masks.onEvent({ type, text: said });
  return (await user.next({ turn: 2, messages: [], said: [], focus })).source === 'replayed';
}

const args = fc.dictionary(fc.constantFrom('to', 'n', 'password'), fc.oneof(text, fc.constantFrom(null, true, [])));
const TOOL_CALL = {
  name: text,
  args,
  now: fc.constantFrom(null, '2030-01-01', '2030-01-02'),
  customer: count,
  code: text,
  writes: fc.array(fc.tuple(text, count), { maxLength: 3 }),
};

async function isToolHit(cassette, call) {
  const world = new ToolRunner({
    initialState: {},
    recorder: new Recorder(cassette, new ConversationMasks(cassette, MASKS), new UsageTracker()),
    setup: { now: call.now, context: { customer: call.customer } },
    codeOf: () => ({ digest: call.code, watch: (_, live) => live() }),
    environment: () => ({ signal: new AbortController().signal }),
    replicate: 0,
  });
  for (const [name, n] of call.writes) await world.run(name, { apply() {} }, { n });
  return (await world.run(call.name, { readOnly: true, call: () => 1 }, call.args)).source === 'replayed';
}

const sorted = (value) =>
  value?.length === undefined && value instanceof Object ? Object.entries(value).sort() : value;
const differ = (a, b) => JSON.stringify([sorted(structuredClone(a))]) !== JSON.stringify([sorted(structuredClone(b))]);

test.each([
  ["a user's turn", USER_TURN, isUserHit],
  ['a tool call', TOOL_CALL, isToolHit],
])('%s hits after a trip through the file, and never once any part of it has changed', async (_, parts, isHit) => {
  const folder = folderWith();
  let files = 0;
  const property = fc.asyncProperty(fc.record(parts), fc.record(parts), async (recorded, other) => {
    const name = `s${files++}`;
    const first = new Cassette(name, { store: fileStore(folder), mode: 'auto' });
    expect(await isHit(first, recorded)).toBe(false);
    first.save();
    const reopened = () => new Cassette(name, { store: fileStore(folder), mode: 'no_record' });
    expect(await isHit(reopened(), structuredClone(recorded))).toBe(true);
    for (const part of Object.keys(parts)) {
      const changed = { ...recorded, [part]: other[part] };
      expect(await isHit(reopened(), changed), part).toBe(!differ(recorded[part], other[part]));
    }
  });
  await fc.assert(property, SEEDED);
});

test('one character more, anywhere in the history, never hits', async () => {
  const folder = folderWith();
  const turns = fc.record(USER_TURN).filter(({ history }) => history.length > 0);
  const property = fc.asyncProperty(turns, fc.nat(), pieces, async (turn, place, extra) => {
    const cassette = new Cassette('s', { store: fileStore(folder), mode: 'no_record' });
    await isUserHit(cassette, turn);
    const at = place % turn.history.length;
    const history = turn.history.with(at, [turn.history[at][0], turn.history[at][1] + extra]);
    expect(await isUserHit(cassette, { ...turn, history })).toBe(false);
  });
  await fc.assert(property, SEEDED);
});
