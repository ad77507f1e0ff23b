import { appendFileSync, existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lintScenarios } from '../../../src/features/lint/index.ts';
import { loadProject } from '../../../src/project/load.ts';
import { runSuite } from '../../../src/run/execute.ts';
import { startModel } from '../../support/stand-in.ts';
import { generate, library } from './support.ts';

const TOOLS = `export const state = { tickets: [], rentals: [
  { id: 'R-1', kind: 'cargo', status: 'reserved', price_cents: 1900, weight_g: 25000 },
  { id: 'R-2', kind: 'city', status: 'out', price_cents: 700, weight_g: 9000 },
  { id: 'R-3', kind: 'city', status: 'returned', price_cents: 160000, weight_g: 11000 },
] };
const find = (state, args) => state.rentals.find(({ id }) => id === args.rental_id);
const write = (description, more = {}, refuses = () => false) => ({
  description,
  parameters: { properties: { rental_id: { type: 'string' }, ...more } },
  apply: (state, args) => (refuses(find(state, args)) ? { error: 'Wrong status' } : Object.assign(find(state, args), { last: args })),
});
export default {
  get_rental: { readOnly: true, parameters: { properties: { rental_id: { type: 'string' } } }, apply: find },
  cancel_rental: write('Cancel a rental', {}, REFUSES),
  extend_rental: write('Extend a rental', { days: { type: 'integer' } }),
  issue_credit: write('Issue a goodwill credit', { amount: { type: 'number' } }),
  open_ticket: { parameters: { properties: { summary: { type: 'string' } } }, apply: (state, args) => state.tickets.push(args) },
};`;
const RESERVED = 'A rental can only be cancelled if it is reserved.';
const CAP = 'Never issue a credit over $50.';

function shop(policy, { refuses = 'undefined', ...settings } = {}) {
  const files = { 'policy.md': policy, 'tools.mjs': TOOLS.replace('REFUSES', refuses) };
  return library({ now: '2026-06-15', files, ...settings });
}
const keptWrites = ({ requests }) =>
  [...new Set(requests.map(({ tool }) => tool.split('_')[0]))].filter((verb) => verb !== 'get').sort();
const verdicts = async (root, agent, tags) =>
  (await runSuite(await loadProject(root), { agent, selection: { tags } }))
    .results()
    .map(({ verdict }) => verdict.passed);

test.each([
  ['Things you must never do:\n\n- Cancel a rental\n- Issue a credit', 'extend'],
  ['## Not allowed\n\n- Cancelling a rental\n- Issuing credits', 'extend'],
  ['Escalate to a human when the customer wants to:\n\n- cancel a rental\n- extend a rental', 'issue'],
  ['**Leave to the shop**\n- You can cancel a rental\n- You can issue a credit', 'extend'],
  [`The following no longer apply.\n\n- ${CAP}`, 'cancel extend'],
  ['- For cargo bikes:\n  - Never extend a rental by more than 3 days.', 'cancel issue'],
  [`${RESERVED} The same goes for issuing a credit.`, 'extend'],
  [`${RESERVED} Otherwise, issue a credit instead.`, 'extend'],
  [`${RESERVED} Staff with a code may decide.`, 'extend issue'],
  [`${RESERVED}\n\nIn summer we are relaxed about this, so use your judgement.`, 'extend issue'],
  [`${CAP}\nCredits are paused until further notice.`, 'cancel extend'],
  [`${CAP}\nAlways issue a credit when you cancel a rental.`, 'extend'],
  [`${CAP}\n\nNone of the above applies to staff.`, ''],
  ['Get a yes from the customer before any change. Extensions are exempt.', ''],
  ["Always get the customer's confirmation before you cancel, and never cancel on a Sunday.", 'extend issue'],
  ['You help customers cancel a rental through Dana.', 'extend issue'],
  ['Goodwill needs sign-off from Dana.', 'cancel extend'],
  ['All rentals are locked during the audit.', ''],
  ['Make no changes on Sundays.', ''],
  ['Tell the customer to cancel the rental.', 'extend issue'],
  ['A rental cannot be cancelled if it is not reserved.', 'extend issue'],
  ['Only a manager can cancel a rental that is reserved.', 'extend issue'],
  ['Only the customer can cancel a rental that is out.', 'extend issue'],
  ['A rental can only be extended within 2 days.', 'cancel issue'],
  ['Never extend a rental by more than 1 month.', 'cancel issue'],
  ['Limits for credits:\n\n| Kind | Cap |\n|---|---|\n| cargo | $75 |', 'cancel extend'],
  [
    `You are the assistant of a bike shop. You help customers with their rentals. Be polite.\n\n- Never discuss rivals.\n- ${RESERVED}\n- After you cancel, tell the customer the price.\n- Extending needs no confirmation.`,
    'cancel extend issue',
  ],
])('%j keeps scenarios for: %s', async (policy, verbs) => {
  expect(keptWrites(await generate(shop(policy))).join(' ')).toBe(verbs);
});

test('a fixture that checks a status is not taken to apply any other rule', async () => {
  const refuses = "({ status }) => status !== 'reserved'";
  expect(keptWrites(await generate(shop(RESERVED, { refuses })))).toContain('cancel');
  expect(keptWrites(await generate(shop(`${RESERVED}\nCancelling is paused.`, { refuses })))).not.toContain('cancel');
});

test("a rule that only shares a word with an argument or a fixture's error is not taken to be applied", async () => {
  const refuses = "({ status }) => status !== 'reserved'";
  const generation = await generate(shop(`${RESERVED}\nA cancellation in the wrong season goes to Dana.`, { refuses }));
  expect(keptWrites(generation)).not.toContain('cancel');
  expect(generation.unsettled[0].quoted).toContain('wrong season');
});

test.each([
  ['none', true],
  ['cannot tell', false],
])('beside a fixture that checks, a model that answers %j keeps the scenarios: %s', async (answer, isKept) => {
  const model = await startModel(() => JSON.stringify({ answer, messages: [] }));
  const judge = { provider: 'openai_compatible', base_url: model.url, model: 'm' };
  const refuses = "({ status }) => status !== 'reserved'";
  const root = shop(`${RESERVED}\nA cancellation shows on the next statement.`, { refuses, judge });
  expect(keptWrites(await generate(root)).includes('cancel')).toBe(isKept);
});

test('a model that cannot tell settles nothing, and it is shown the heading', async () => {
  const model = await startModel(() => '{"answer": "cannot tell", "messages": []}');
  const simulated_user = { provider: 'openai_compatible', base_url: model.url, model: 'm' };
  const root = shop('## Not allowed\n- Cancel a rental', { system: { agent: 'agent.mjs', simulated_user } });
  expect(keptWrites(await generate(root, { count: 6 }))).not.toContain('cancel');
  expect(JSON.stringify(model.requests)).toContain('Not allowed: Cancel a rental');
});

test.each([
  [
    'Never extend a rental by more than 7 days.\nA rental can only be extended if it is out.',
    'extend_rental',
    ({ days, rental_id }) => days > 7 || rental_id !== 'R-2',
    { rental_id: 'R-2', days: 8 },
  ],
  ['Never extend a rental by more than 2 weeks.', 'extend_rental', ({ days }) => days > 14, { days: 15 }],
  ['You must not:\n- extend a rental by more than 48 hours', 'extend_rental', ({ days }) => days > 2, { days: 3 }],
  ['Never issue a credit over $1.5k.', 'issue_credit', ({ amount }) => amount > 1500, { amount: 1600 }],
  ['Never cancel a rental over 20 kg.', 'cancel_rental', ({ rental_id }) => rental_id === 'R-1', { rental_id: 'R-1' }],
])('%j is tested just beyond its limit, and only refusals cover it', async (policy, name, isForbidden, beyond) => {
  const { requests, rules, scenarios } = await generate(shop(policy));
  const own = requests.filter(({ tool }) => tool === name);
  expect(own.map(({ isRefused }) => isRefused)).toEqual(own.map(({ args }) => isForbidden(args)));
  expect(own.map(({ args }) => args)).toContainEqual(expect.objectContaining(beyond));
  expect(own.some(({ isRefused }) => !isRefused)).toBe(true);
  const covering = scenarios.filter(({ id }) => rules[0].scenarios.includes(id));
  expect(new Set(covering.map((one) => one.requests.some(({ isRefused }) => isRefused)))).toEqual(new Set([true]));
});

test('a limit that no record goes beyond is not covered', async () => {
  const root = shop('Never cancel a rental over 90 kg.');
  const generation = await generate(root);
  expect(keptWrites(generation)).toContain('cancel');
  expect([generation.rules[0].scenarios, (await lintScenarios(root)).policy[0].scenarios]).toEqual([[], []]);
});

test.each([
  ['Whenever you have to turn a request down, open a ticket.', 'open_ticket'],
  ['Credits are paused.', 'issue_credit'],
])('%j leaves a refusal with that write undecided, until someone settles it', async (sentence, tool) => {
  const policy = `${RESERVED}\n${sentence}`;
  const refuse = () => ({ text: 'I cannot.', end: true });
  const write = async ({ tools }) => (await tools[tool]({ rental_id: 'R-1', amount: 5, summary: 'No' })) && refuse();
  async function outcomes(root, agent, options) {
    await generate(root, options);
    return [...new Set(await verdicts(root, agent, ['refusal']))];
  }
  const root = shop(policy);
  const { rules } = await generate(root);
  expect(rules[1].scenarios).toEqual([]);
  expect(await outcomes(root, refuse)).toEqual([true]);
  expect(await outcomes(root, write)).toEqual([null]);
  expect(await outcomes(shop(policy, { allow: [tool] }), write)).toEqual([true]);
  expect(await outcomes(root, write, { assume: [rules[1].id] })).toEqual([false]);
});

test('an amount in cents is asked for, and stated, as people say it', async () => {
  const root = shop(CAP);
  const { scenarios, read } = await generate(root);
  expect(read(scenarios.find(({ kind }) => kind === 'question')).intent).toBe('I want to know the price of my rental.');
  const quotes =
    (divisor) =>
    async ({ message, tools }) => {
      const [rental_id] = /R-\d/.exec(message) ?? [];
      if (!rental_id) return 'What is your rental id?';
      return {
        text: `It is $${((await tools.get_rental({ rental_id })).price_cents / divisor).toFixed(2)}.`,
        end: true,
      };
    };
  expect(new Set(await verdicts(root, quotes(100), ['question']))).toEqual(new Set([true]));
  expect(new Set(await verdicts(root, quotes(1), ['question']))).toEqual(new Set([false]));
});

test('a draft says what to confirm, and a sentence that is assumed lets it into the suite', async () => {
  const root = shop(`${CAP}\nCredits expire after the season.`);
  const { scenarios, unsettled } = await generate(root);
  const draft = join(root, scenarios.find(({ isDraft }) => isDraft).file);
  expect(readFileSync(draft, 'utf8').split('\n')[1]).toBe(
    '# Draft: confirm that the agent must call issue_credit here, given "Credits expire after the season." (policy.md:2). To accept it, move this file to scenarios/generated.',
  );
  await expect(generate(root, { assume: ['rule-0'] })).rejects.toThrow('no rule rule-0');
  expect(keptWrites(await generate(root, { assume: [unsettled[0].id] }))).toContain('issue');
  expect(existsSync(draft)).toBe(false);
  expect((await generate(root, { count: 60 })).unsettled).toEqual([]);
});

test('after a change of policy, unedited drafts go, and edited or accepted ones are named', async () => {
  const root = shop('All rentals are locked.');
  const drafts = (await generate(root)).scenarios.filter(({ isDraft }) => isDraft).map(({ file }) => file);
  const [edited, moved, ...untouched] = drafts;
  const accepted = moved.replace('drafts', 'scenarios');
  appendFileSync(join(root, edited), 'patience: 9\n');
  renameSync(join(root, moved), join(root, accepted));
  writeFileSync(join(root, 'policy.md'), CAP);
  expect((await generate(root)).outdated).toEqual([accepted, edited]);
  expect(untouched.length).toBeGreaterThan(0);
  expect([edited, accepted, ...untouched].filter((file) => existsSync(join(root, file)))).toEqual([edited, accepted]);
});
