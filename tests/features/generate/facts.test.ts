import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { draftKnownFacts } from '../../../src/index.ts';
import { projectWith } from '../../support/cli.ts';
import { bench, modelUser, scenario } from '../../support/engine.ts';
import { blocksIn, follow } from '../../support/pages.ts';
import { startModel } from '../../support/stand-in.ts';

const prompted = (system_prompt, settings) =>
  bench({
    files: { 'tools.mjs': 'export default { book: { apply: () => ({}) } };' },
    system: { model: { ...modelUser('http://localhost:1'), system_prompt } },
    settings,
  });
const draft = async (prompt, settings) => draftKnownFacts(await prompted(prompt, settings).load());

test('the manual does what it says', async () => {
  const system = { simulated_user: { provider: 'rules' } };
  const root = projectWith({ 'sparring.yaml': { scenarios: 'all.json', system }, 'all.json': scenario() });
  expect(await follow(blocksIn('docs/reference/scenarios.md', 'Facts from the prompt'), root)).toBe(1);
});

test.each([
  ['Fares are held for 2 hours.', 'fares held', '2 hours'],
  ['We hold seats for 30 minutes.', 'hold seats', '30 minutes'],
  ['The change fee is €50.', 'change fee', '€50'],
  ['- Checked bag: $35', 'checked bag', '$35'],
  ['Returns are accepted within 30 days of delivery.', 'returns accepted', '30 days'],
  ['A day pass costs $18.', 'day pass', '$18'],
  ['# Shop\n## Fees\nThe change fee is €50.', 'change fee', '€50'],
  ['The desk opens at 9:00.', 'desk opens', '9:00'],
])('"%s" gives a check', async (sentence, about, value) => {
  expect((await draft(sentence)).checks).toMatchObject([{ about, value }]);
});

test.each([
  ['If the flight is late, the voucher is $20.', /some cases/],
  ['The fee is not $20.', /some cases/],
  ['The discount is 10% for members.', /takes a model/],
  ['Today is 1 April 2026.', /takes a model/],
  ['# Gym\n## Kids club\nThe session lasts 45 minutes.', /heading "Kids club" may limit/],
  ['Towel hire costs $2. It is free for members.', /line 1 may limit/],
  ['Towel hire costs $2.\n\nMembers get towel hire free.', /line 3 may limit/],
  ['The fee is $20, due in 3 days.', /several figures/],
  ['# Plans\n## Basic\nThe fee is $5.\n## Gold\nThe fee is $9.', /line 5 has another figure/],
])('%j gives none', async (prompt, reason) => {
  const { checks, skipped, status } = await draft(prompt);
  expect([checks, status, skipped[0].reason]).toEqual([[], 'none', expect.stringMatching(reason)]);
});

test('the drafted checks load, tell two agents apart, and are known next time', async () => {
  const { load, run, folder } = prompted('Keep answers under 50 words. Fares are held for 2 hours.');
  const { file } = await draftKnownFacts(await load());
  const settings = parse(readFileSync(join(folder, file), 'utf8'));
  const outcomeOf = async (text) => (await run({ settings, agent: () => text })).result.verdict.checks[0].outcome;
  expect([await outcomeOf('The fare is held for 120 minutes.'), await outcomeOf('We hold fares for 2 days.')]).toEqual([
    'pass',
    'fail',
  ]);
  expect((await draft('Fares are held for 2 hours.', settings)).skipped[0].reason).toMatch(/checks it already/);
  expect((await draft('Fares are held for 3 hours.', settings)).skipped[0].reason).toMatch(
    /out of date: it has 2 hours/,
  );

  appendFileSync(join(folder, file), '# Mine.\n');
  expect((await draftKnownFacts(await load())).status).toBe('kept');
  expect(readFileSync(join(folder, file), 'utf8')).toContain('# Mine.');
});

test.each([
  ['fact', 'Stornogebühr', [{ about: 'stornogebühr', value: '25 euro' }]],
  ['fact', 'cancellation', []],
  ['instruction', 'Stornogebühr', []],
])('a model that says %s may only pick words of the sentence: %s', async (answer, topic, checks) => {
  const { url } = await startModel(() => JSON.stringify({ answer, topic }));
  expect((await draft('Die Stornogebühr ist 25 Euro.', { judge: modelUser(url) })).checks).toMatchObject(checks);
});

test('with no prompt, the error names the option', async () => {
  await expect(draftKnownFacts(await bench().load())).rejects.toThrow('--from');
});

test.each([
  ['every customer', 1],
  ['some', 0],
])('a model that reads a heading as %s gives %i checks', async (answer, count) => {
  const { url } = await startModel(() => JSON.stringify({ answer }));
  const { checks } = await draft('# Gym\n## Prices\nShoe rental costs $4.', { judge: modelUser(url) });
  expect(checks).toHaveLength(count);
});
