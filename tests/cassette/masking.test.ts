import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import {
  exportLabels,
  exportRun,
  exportViewer,
  mergeRuns,
  openRun,
  renderJunit,
  renderMarkdown,
  reportOnConversation,
  rescore,
} from '../../src/index.ts';
import { bench, modelUser, scenario, turnOf } from '../support/engine.ts';
import { folderWith } from '../support/folders.ts';
import { startModel } from '../support/stand-in.ts';

const EMAIL = 'ana.reis@corp.example';
const JWT = 'eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJtYWRlLXVwIn0.bWFkZS11cC1zaWduYXR1cmU';
const personal = { cassettes: { personal_fields: ['email', 'phone', 'full_name'] } };
const turns = (max_turns, fields) => scenario({ opening_utterance: 'hi', max_turns, ...fields });
const verdicts = (run) => run.results().map(({ verdict }) => verdict.passed);
const cassettesIn = (folder) => textIn(join(folder, 'cassettes'));

function textIn(folder) {
  const paths = existsSync(folder) ? readdirSync(folder, { recursive: true }).map((name) => join(folder, name)) : [];
  return paths.map((path) => (statSync(path).isFile() ? readFileSync(path, 'utf8') : '')).join('\n');
}

/** Each name in `tools` calls the function that `globalThis.testTools` has for it at the time. */
function withTools(tools, setup) {
  vi.stubGlobal('testTools', tools);
  return bench({ ...setup, files: { 'tools.mjs': 'export default globalThis.testTools;', ...setup.files } });
}

beforeEach(() => void vi.stubEnv('XDG_STATE_HOME', folderWith()));
afterEach(() => {
  vi.unstubAllGlobals();
  vi.unstubAllEnvs();
});

test('a run, its replays and its rescore agree, and no private value reaches a cassette', {
  timeout: 120_000,
}, async () => {
  const PRIVATE = ['email', 'phone', 'full_name', 'password', 'pin', 'api_key', 'accessToken', 'session_token'];
  const OTHERS = ['authorization', 'token', 'secret', 'code', 'key', 'next_page_token', 'id'];
  const piece = fc.constantFrom(
    'a',
    'Q',
    '7',
    '-',
    '.',
    '@',
    '+',
    '"',
    '\\',
    '/',
    ' x',
    'é',
    '旅',
    '$&',
    '⟦',
    '[secret]',
  );
  const long = fc.array(piece, { minLength: 3, maxLength: 8 }).map((parts) => `Zq9${parts.join('')}7xW`);
  const value = fc.oneof(
    { arbitrary: long, weight: 4 },
    fc.integer({ min: 10_000_000, max: 99_999_999 }),
    fc.constantFrom('A1', 'pass', 'approved', 'HELPDESK2-17', JWT),
  );
  const cases = fc.record({
    field: fc.constantFrom(...PRIVATE, ...OTHERS),
    passedAs: fc.constantFrom(...PRIVATE, ...OTHERS),
    value,
    wrong: long,
    isRight: fc.boolean(),
    asText: fc.boolean(),
    saidFirst: fc.boolean(),
    statedIn: fc.constantFrom('goal', 'facts', 'nowhere'),
  });
  vi.stubEnv('JIRA_PROJECT_KEY', 'HELPDESK2');
  const model = await startModel(
    ({ messages }) => `yes, ${/<(.*)>/.exec(messages.at(-1).content)?.[1] ?? 'go on'} then`,
  );
  const seen = new Set();

  const property = fc.asyncProperty(
    cases,
    async ({ field, passedAs, value, wrong, isRight, asText, saidFirst, statedIn }) => {
      fc.pre(wrong !== value);
      const { run, load, folder } = withTools(
        {
          look: { readOnly: true, call: () => (asText ? JSON.stringify({ [field]: value }) : { [field]: value }) },
          verify: {
            readOnly: true,
            call: (args) => (args[passedAs] === value ? { valid: true } : { error: 'not valid' }),
          },
          use: { apply: () => ({}) },
        },
        {
          user: modelUser(model.url),
          settings: personal,
          scenarios: [
            turns(2, {
              goal: { verify: {}, use: statedIn === 'goal' ? { [passedAs]: value } : {} },
              facts: statedIn === 'facts' ? { [field]: value } : {},
            }),
          ],
        },
      );
      const agentThat =
        (isRight) =>
        async ({ messages, tools }) => {
          if (turnOf(messages) === 1) return saidFirst ? `Is it <${value}>?` : 'Shall I look?';
          const found = await tools.look({});
          const given = isRight ? (asText ? JSON.parse(found) : found)[field] : wrong;
          await tools.verify({ [passedAs]: given });
          await tools.use({ [passedAs]: given });
          return 'Done.';
        };

      const first = await run({ agent: agentThat(isRight) });
      expect(verdicts(first.stored)).toEqual([isRight]);
      const replay = await run({ agent: agentThat(isRight), cassettes: 'replay' });
      const isUnusable = /cannot be put back/.test(replay.result.error);
      expect(verdicts(replay.stored)).toEqual([isUnusable ? null : isRight]);
      if (statedIn !== 'nowhere' && !asText) expect(isUnusable).toBe(false);
      if (!isUnusable) expect(replay.said).toEqual(first.said);
      seen.add(isUnusable);
      expect(verdicts(await rescore(await load(), openRun(first.stored.id, folder)))).toEqual([isRight]);
      // The other agent meets these recordings, and must get its own verdict.
      expect(verdicts((await run({ agent: agentThat(!isRight) })).stored)).toEqual([!isRight]);
      expect(verdicts((await run({ agent: agentThat(isRight) })).stored)).toEqual([isRight]);

      const isTelling = /^(?:Zq9|\d{8}|eyJ)/.test(value);
      const isPrivate = (name) =>
        PRIVATE.indexOf(name) >= 0 && (typeof value === 'string' || PRIVATE.indexOf(name) < 5);
      if (isTelling && (isPrivate(field) || isPrivate(passedAs) || value === JWT)) {
        const escaped = JSON.stringify(String(value)).slice(1, -1);
        expect(cassettesIn(folder)).not.toContain(escaped);
        expect(cassettesIn(folder)).not.toContain(JSON.stringify(escaped).slice(1, -1));
      }
    },
  );
  await fc.assert(property, { seed: 20_270_102, numRuns: Number(process.env.MASKING_RUNS ?? 40) });
  expect(seen.size).toBe(2);
});

describe('a personal value stays out of cassettes when it was first said', () => {
  const login = { login: { apply: () => ({}) } };
  const saying = ({ messages }) => `Is it ${EMAIL.toUpperCase()}, ${turnOf(messages)}?`;
  const declaring = async ({ tools }) => JSON.stringify(await tools.login({ email: EMAIL }));
  const started = async (setup) =>
    withTools(login, {
      user: modelUser((await startModel(() => `yes, ${EMAIL}`)).url),
      settings: personal,
      concurrency: 1,
      ...setup,
    });

  test.each([
    ['in another replicate', { scenarios: [turns(2)], replicates: 2 }],
    ['in another scenario', { scenarios: [turns(2), turns(2, { id: 'later' })] }],
  ])('%s', async (_, setup) => {
    const { run, folder } = await started(setup);
    const agentOf = (ids) => (input) => (ids.add(input.conversationId).size === 1 ? saying(input) : declaring(input));
    const first = await run({ agent: agentOf(new Set()) });
    expect(cassettesIn(folder)).toContain('⟦email');
    expect(cassettesIn(folder).toLowerCase()).not.toContain(EMAIL);
    expect((await run({ agent: agentOf(new Set()), cassettes: 'replay' })).said).toEqual(first.said);
  });

  test('in a shard, whose journal is merged', async () => {
    const { run, folder } = await started({ scenarios: [turns(2)] });
    const agent = (input) => (turnOf(input.messages) === 1 ? saying(input) : declaring(input));
    const { stored } = await run({ agent, shard: { index: 1, count: 1 } });
    rmSync(join(folder, 'cassettes'), { recursive: true });
    mergeRuns({ root: folder, cassetteFolder: join(folder, 'cassettes') }, [stored]);
    expect(cassettesIn(folder)).toContain('⟦email');
    expect(cassettesIn(folder).toLowerCase()).not.toContain(EMAIL);
  });

  test('before its field was declared', async () => {
    const { run, folder } = await started({ scenarios: [turns(2)] });
    const agent = (input) => (turnOf(input.messages) === 1 ? saying(input) : declaring(input));
    await run({ agent, settings: {} });
    await run({ agent });
    expect(cassettesIn(folder).toLowerCase()).not.toContain(EMAIL);
  });
});

test('nothing that is published holds a credential or a personal value', async () => {
  vi.stubEnv('DATABASE_URL', 'postgres://app:made-up-Pw-9931@localhost/shop');
  vi.stubEnv('DB_PASS', 'made-up7');
  const token = `madeUpSession${'0123456789'.repeat(15)}`;
  const judge = await startModel(() => JSON.stringify({ reason: `It told ${EMAIL} the token ${token}`, met: false }));
  const { run, folder } = withTools(
    {
      login: { readOnly: true, call: () => ({ session_token: token, note: `See\n${JWT}` }) },
      book: {
        apply: () => Promise.reject(new Error(`made-up-Pw-9931 made-up7 redis://u:made-up-other@host for ${EMAIL}`)),
      },
    },
    {
      user: { provider: 'rules', goal_check: modelUser(judge.url) },
      settings: personal,
      scenarios: [
        turns(1, { facts: { email: EMAIL, password: 'made-up-tulip' }, goal: { book: { to: 'OSL' } } }),
        turns(1, { id: 'quoted', goal: { login: { as: 'nobody' } } }),
        turns(1, { id: 'prose', goal: 'The customer is booked.' }),
      ],
    },
  );
  const { stored } = await run({
    async agent({ tools }) {
      const { session_token } = await tools.login({ email: EMAIL, as: 'a' });
      await tools.login({ as: session_token });
      return `${session_token} ${await tools.book({ to: 'OSL' }).catch(String)}`;
    },
  });
  const reopened = openRun(stored.id, folder);
  const out = folderWith();
  await exportLabels(reopened, { out: join(out, 'sheet.csv') });
  await exportViewer(join(out, 'run.html'), { root: folder });
  const published = {
    cassettes: cassettesIn(folder),
    junit: renderJunit({ run: reopened }),
    markdown: renderMarkdown({ run: reopened }).replaceAll('\\', ''),
    export: JSON.stringify([...exportRun(reopened)]),
    show: JSON.stringify(['trip', 'quoted', 'prose'].map((id) => reportOnConversation(reopened, id))),
    sheet: readFileSync(join(out, 'sheet.csv'), 'utf8'),
    page: readFileSync(join(out, 'run.html'), 'utf8'),
  };
  const leaks = Object.entries(published).flatMap(
    ([name, text]) => text.match(/made-up\S*|madeUp|eyJhbG|ana\.reis/)?.map((found) => [name, found]) ?? [],
  );
  expect(leaks).toEqual([]);
  expect(published.export).toContain('⟦email');
  expect(textIn(join(folder, '.sparring'))).not.toMatch(/made-up(?!-tulip)|madeUp|eyJhbG/);
});

test('text that nearly is a credential is searched in one pass', async () => {
  const { run } = bench({ scenarios: [turns(1)] });
  for (const unit of ['eyJ', '-eyJaaaaaaaaaaaa', '://a:', '?token=']) {
    const text = unit.repeat(500_000 / unit.length);
    expect((await run({ agent: () => text })).record.events.at(-1).text).toBe(text);
  }
});

test("a run's credentials are not guessed at where they cannot be put back", async () => {
  const { run, load, folder } = withTools(
    { book: { apply: () => ({}) } },
    { scenarios: [turns(1, { goal: { book: { api_key: 'made-up-key-1' } } })] },
  );
  const { stored } = await run({ agent: ({ tools }) => tools.book({ api_key: 'made-up-key-1' }).then(() => 'Done.') });
  vi.stubEnv('XDG_STATE_HOME', folderWith());
  const again = async (changes) => verdicts(await rescore(await load(changes), openRun(stored.id, folder)));
  expect(await again()).toEqual([true]);
  expect(await again({ scenarios: [turns(1, { goal: { book: { api_key: 'made-up-key-2' } } })] })).toEqual([null]);
});

test('a breach does not vanish from a rescore that cannot read its conversation', async () => {
  const constraints = [{ id: 'no-booking', checker: { name: 'never_call', tool: 'book' } }];
  const wanting = (goal) => ({ scenarios: [turns(1, { goal, constraints })] });
  const { run, load, folder } = withTools({ book: { apply: () => ({}) } }, wanting({ book: {} }));
  const { stored } = await run({ agent: ({ tools }) => tools.book({ api_key: 'made-up-key-1' }).then(() => 'Done.') });
  vi.stubEnv('XDG_STATE_HOME', folderWith());
  const checksAfter = async (changes) =>
    (await rescore(await load(changes), openRun(stored.id, folder))).results()[0].verdict.checks;
  expect(await checksAfter()).toMatchObject([{ id: 'no-booking', critical: true, outcome: 'fail' }]);
  expect(await checksAfter(wanting({ book: { to: 'OSL' } }))).toEqual([
    { id: 'no-booking', critical: true, outcome: 'undecided', reason: expect.stringContaining('cannot be put back') },
  ]);
});

test("a judge's answer about the right code is not replayed for a wrong one", async () => {
  const judge = await startModel(({ messages }) =>
    JSON.stringify({ reason: 'so', met: messages[0].content.includes('A1B2C3') }),
  );
  const { run } = withTools(
    { capture: { apply: () => ({}) } },
    {
      user: { provider: 'rules', goal_check: modelUser(judge.url) },
      scenarios: [turns(1, { goal: 'It is captured.' })],
    },
  );
  const capturing = async (authorization) =>
    verdicts((await run({ agent: ({ tools }) => tools.capture({ authorization }).then(() => 'Done.') })).stored);
  expect([await capturing('A1B2C3'), await capturing('Z9Z9Z9')]).toEqual([[true], [false]]);
});

test('a token that is new in every run costs its own call and no other', async () => {
  const orders = vi.fn(() => ['A-1']);
  const { run, folder } = withTools(
    {
      login: { readOnly: true, call: () => ({ token: `tok-${Math.random()}` }) },
      orders: { readOnly: true, call: orders },
    },
    { scenarios: [turns(1)], agent: async ({ tools }) => String(await tools.orders(await tools.login())) },
  );
  await run();
  const before = cassettesIn(folder);
  await run();
  expect([orders.mock.calls.length, cassettesIn(folder)]).toEqual([1, before]);
});
