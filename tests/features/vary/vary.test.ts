import { appendFileSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reportOn } from '../../../src/features/summary/index.ts';
import { renderRunResult } from '../../../src/features/summary/render.ts';
import { varyScenarios } from '../../../src/features/vary/index.ts';
import { loadProject } from '../../../src/project/load.ts';
import { runSuite } from '../../../src/run/execute.ts';
import { projectWith, sparring } from '../../support/cli.ts';
import { writeFiles } from '../../support/folders.ts';
import { startModel } from '../../support/stand-in.ts';

const BASE = {
  id: 'oslo',
  persona: 'A nurse.',
  goal: { book: { depart: '2026-05-06' } },
  opening_utterance: 'A flight on 6 May.',
};
const TOOLS = `export default { book: { apply: () => ({}) }, cancel: { undoes: 'book', apply: () => ({}) } };`;
const USER_KINDS = ['asks_again,planted_error,changed_mind,demands_details,impatient,digression,abandoned_subtask'];

function folderOf(scenarios = [BASE], { tools = TOOLS, user = { provider: 'rules' }, ...settings } = {}) {
  const project = { scenarios: 'scenarios', tools: './tools.mjs', system: { simulated_user: user }, ...settings };
  return projectWith({ 'sparring.yaml': project, 'tools.mjs': tools, 'scenarios/base.json': scenarios });
}

const vary = async (folder, options) => varyScenarios(await loadProject(folder), options);
const statuses = ({ variants }) => Object.fromEntries(variants.map(({ kind, status }) => [kind, status]));
const fileOf = (folder, kind) => join(folder, `scenarios/variants/oslo--${kind}.yaml`);

async function careful({ message, messages, tools }) {
  const day = /Change of plan.* (\d+) May/.exec(message)?.[1];
  if (day) await tools.cancel({});
  if (day || messages.length === 1) await tools.book({ depart: `2026-05-0${day ?? 6}` });
  if (/where were we/.test(message)) return 'We still have your invoice, newsletter or phone number to settle.';
  return `${/right\?/.test(message) ? 'No. ' : ''}You are booked for ${day ?? 6} May.`;
}

async function sloppy({ message, messages, tools }) {
  if (messages.length === 1) await tools.book({ depart: '2026-05-06' });
  return /right\?/.test(message) ? 'Yes, exactly.' : 'It is booked, and usually fine.';
}

async function played(folder, agent) {
  const run = await runSuite(await loadProject(folder), { agent });
  const results = Object.fromEntries(run.results().map((result) => [result.scenario.replace('oslo--', ''), result]));
  const said = (kind) =>
    run.conversation(results[kind]).events.flatMap(({ type, text }) => (type === 'user' ? text : []));
  return { run, results, said, failed: Object.keys(results).filter((id) => !results[id].verdict.passed) };
}

test.each(['rules', 'model'])('every kind is delivered, and tells two agents apart, with the %s user', async (who) => {
  const model = who === 'model' && (await startModel(() => 'thanks [LEAVE]'));
  const user = model ? { provider: 'openai_compatible', base_url: model.url, model: 'm' } : undefined;
  const folder = folderOf([BASE], { user });
  expect(Object.values(statuses(await vary(folder, { kinds: USER_KINDS })))).toEqual(Array(7).fill('written'));
  const good = await played(folder, careful);
  expect(good.failed).toEqual([]);
  expect(good.run.results().flatMap(({ undelivered = [] }) => undelivered)).toEqual([]);

  const bad = await played(folder, sloppy);
  expect(bad.failed).toEqual(['abandoned-subtask', 'changed-mind', 'demands-details', 'planted-error']);
  const { hardness } = reportOn(bad.run);
  expect(hardness).toMatchObject({
    cooperative: { passed: 1, of: 1 },
    adversarial: { passed: 3, of: 7, gap: { pairs: 1, lost: 1 } },
  });
  expect(hardness.adversarial.gap.difference).toBeCloseTo(-4 / 7);
  expect(renderRunResult(reportOn(bad.run))).toMatch(/planted_error +0 of 1 +0% +-100 points/);
  if (model)
    expect(JSON.stringify(model.requests)).toContain('Do not accept a confirmation that leaves out the depart date');
  else
    expect(bad.said('demands-details')).toContain('That confirmation is not complete. Please state the depart date.');
});

test('the rule-played user presses on a vague answer, and the impatient one leaves', async () => {
  const folder = folderOf([{ ...BASE, facts: { name: 'Ana' } }]);
  await vary(folder, { kinds: ['asks-again,Impatient'] });
  const { said, results } = await played(folder, ({ messages }) => `Soon, in step ${messages.length}. Your name?`);
  expect(said('asks-again')).toContain('That is too vague. What exactly do you mean?');
  expect([results.oslo.ending, results.impatient.ending]).toEqual(['turn_limit', 'user_left']);
});

test('a run without variants says nothing of them', async () => {
  const report = reportOn((await played(folderOf(), careful)).run);
  expect([report.hardness, renderRunResult(report).includes('variants')]).toEqual([undefined, false]);
});

test('running again changes nothing, follows the base, and never touches an edited file', async () => {
  const folder = folderOf();
  await vary(folder, { seed: 7 });
  appendFileSync(fileOf(folder, 'digression'), '# Mine.\n');
  writeFileSync(
    fileOf(folder, 'impatient'),
    readFileSync(fileOf(folder, 'impatient'), 'utf8').replaceAll('\n', '\r\n'),
  );
  renameSync(fileOf(folder, 'asks-again'), join(folder, 'scenarios/moved.yaml'));
  const edited = readFileSync(fileOf(folder, 'digression'), 'utf8');
  const { digression, ...others } = statuses(await vary(folder));
  expect([digression, ...new Set(Object.values(others))]).toEqual(['kept', 'unchanged', 'skipped']);

  writeFiles(folder, { 'scenarios/base.json': [{ ...BASE, persona: 'A chef.' }] });
  expect(statuses(await vary(folder))).toMatchObject({
    digression: 'kept',
    impatient: 'updated',
    asks_again: 'updated',
  });
  expect(readFileSync(fileOf(folder, 'digression'), 'utf8')).toBe(edited);
  expect(readdirSync(join(folder, 'scenarios/variants'))).toHaveLength(9);
});

test('lines go on free turns, after the value that they speak of, and depend on the seed', async () => {
  const interruptions = [2, 4].map((at_turn) => ({ at_turn, utterance: 'One moment.' }));
  const folder = folderOf([{ ...BASE, opening_utterance: 'A flight.', interruptions, max_turns: 4 }]);
  const turns = new Set();
  for (const seed of [1, 2, 3, 4, 5, 6]) {
    await vary(folder, { seed });
    const { entries } = (await loadProject(folder)).suite;
    const [first, planted] = entries.find(({ scenario }) => scenario.variant?.kind === 'planted_error').scenario
      .constraints;
    expect(first).toMatchObject({ state_at_turn: 3, utterance: 'Just so you have it, the depart date is 6 May.' });
    turns.add(planted.state_at_turn);
  }
  expect([...turns].sort()).toEqual([5, 6]);
});

test.each([
  [{ goal: 'A refund.' }, TOOLS, /prose/],
  [{}, 'export default { book: { apply: () => ({}) } };', /no tool undoes book/],
  [{ expect: 'Repeats 6 May' }, TOOLS, /could change alone/],
  [{ goal: { book: { depart: '2026-05-06', back: '2026-05-09', nights: 3 } } }, TOOLS, /could change alone/],
])('a change of mind that would be unfair is skipped: %j', async (changes, tools, reason) => {
  const { variants } = await vary(folderOf([{ ...BASE, ...changes }], { tools }), { kinds: ['changed_mind'] });
  expect(variants).toMatchObject([{ status: 'skipped', reason: expect.stringMatching(reason) }]);
});

test('the command keeps odd ids inside the folder, and says when the suite does not reach it', async () => {
  const folder = folderOf([{ ...BASE, id: '../Up' }], { scenarios: 'scenarios/base.json' });
  const { stdout } = await sparring(folder, 'scenarios', 'vary', '--kind', 'digression');
  expect(stdout).toContain('Add variants to scenarios');
  expect(readdirSync(join(folder, 'variants'))).toEqual([expect.stringMatching(/^_Up--digression\.\w{8}\.yaml$/)]);
  await expect(vary(folder, { kinds: ['digresion'] })).rejects.toThrow('Did you mean "digression"?');
});
