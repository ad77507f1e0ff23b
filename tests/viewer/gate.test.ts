import { copyFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect } from 'vitest';
import { createViews, openSubject } from '../../src/viewer/data/views.ts';
import { sparring } from '../support/cli.ts';
import { folderWith, writeFiles } from '../support/folders.ts';
import { region, serve, shows, test } from './support.ts';

const trips = (to) =>
  Array.from({ length: 6 }, (_, index) => ({
    id: `trip-${index}`,
    persona: 'A traveller.',
    context: { index },
    goal: { book: { to } },
  }));

const PROJECT = {
  scenarios: 'trips.json',
  tools: './tools.mjs',
  system: { agent: './agent.mjs', simulated_user: { provider: 'rules', max_turns: 2 } },
};
const FILES = {
  'sparring.yaml': JSON.stringify(PROJECT),
  'release.yaml': 'require_validated_evaluators: false\nrules: [{ metric: completion, at_least: 0.3 }]',
  'trips.json': trips('OSL'),
  'tools.mjs': 'export default { book: { apply: () => ({ booked: true }) } };',
  'agent.mjs': `export default async ({ tools }) => (await tools.book({ to: 'OSL' })) && 'Booked.';`,
};

test("the viewer's gate decides as the command does, while the project is edited under it", async () => {
  const root = folderWith(FILES);
  await sparring(root, 'run');
  const views = createViews(openSubject({ root }));
  async function decision() {
    const [{ report: gate }, { json }] = await Promise.all([
      views.gate({ run: 'latest' }),
      sparring(root, 'gate', '--json'),
    ]);
    expect([gate.decision, gate.outdated]).toEqual([json.decision, json.outdated]);
    return [gate.decision, ...gate.outdated].join(': ');
  }
  expect(await decision()).toBe('PASS');

  writeFiles(root, { 'trips.json': trips('LIS') });
  expect(await decision()).toMatch(/^INSUFFICIENT_EVIDENCE: the suite has changed/);

  writeFiles(root, { ...FILES, 'tools.mjs': FILES['tools.mjs'].replace('booked: true', 'booked: true, seat: 1') });
  expect(await decision()).toBe('INSUFFICIENT_EVIDENCE: the fixtures changed');

  writeFiles(root, { 'agent.mjs': FILES['agent.mjs'].replace('Booked.', 'Done.') });
  expect(await decision()).toContain('the agent has changed (agent.mjs)');

  await sparring(root, 'run');
  expect(await decision()).toBe('PASS');
  expect((await views.overview({ run: 'latest' })).gate).toEqual({ isChecking: true });

  writeFiles(root, { 'trips.json': trips('LIS'), 'release.yaml': 'rules: [{ metric: completion, at_least: 0.3 }]' });
  expect(await decision()).toMatch(/^INSUFFICIENT_EVIDENCE: the suite has changed/);
});

test('an open overview takes back its pass when the agent or a scenario is edited', async ({ page }) => {
  const root = folderWith(FILES);
  await sparring(root, 'run');
  await page.goto((await serve(root, { run: 'latest' })).url);
  const gate = region(page, 'Release gate');
  await shows(gate, /^Release gate\s+Pass/);
  writeFiles(root, { 'agent.mjs': FILES['agent.mjs'].replace('Booked.', 'Done.') });
  await shows(gate, /Insufficient evidence.*the agent has changed/s);
  writeFiles(root, { 'trips.json': trips('LIS') });
  await shows(gate, 'the suite has changed');
});

test('an exported file has a pass only once the project is known to be unchanged', async ({ page }) => {
  const root = folderWith(FILES);
  await sparring(root, 'run');
  for (const [to, expected] of [
    ['OSL', /^Release gate\s+Pass/],
    ['LIS', 'the suite has changed'],
  ]) {
    writeFiles(root, { 'trips.json': trips(to) });
    await sparring(root, 'view', '--out', `${to}.html`);
    await page.goto(pathToFileURL(`${root}/${to}.html`).href);
    await shows(region(page, 'Release gate'), expected);
  }
});

test('a baseline from another folder is read again when it changes, and hides none of the same name', async () => {
  const root = folderWith(FILES);
  for (const file of ['baselines/main.json', 'other/main.json']) await sparring(root, 'run', '--save-baseline', file);
  writeFiles(root, {
    'agent.mjs': FILES['agent.mjs']
      .replace('tools }', 'tools, context }')
      .replace("'OSL'", "context.index ? 'OSL' : 'LIS'"),
  });
  await sparring(root, 'run', '--save-baseline', 'later.json');
  const views = createViews(openSubject({ root, baseline: `${root}/other/main.json` }));
  const { baselines, suggested } = views.bases({ run: 'latest' });
  expect([baselines, suggested]).toEqual([['main.json', 'other:main.json'], 'other:main.json']);
  const lost = (base) => views.comparison({ run: 'latest', base }).lost;
  expect(lost(suggested)).toBe(1);
  copyFileSync(`${root}/later.json`, `${root}/other/main.json`);
  expect([lost(suggested), lost('main.json')]).toEqual([0, 1]);
});

test('a project that kills the check does not pass in the viewer', async () => {
  const root = folderWith(FILES);
  await sparring(root, 'run');
  writeFiles(root, { 'tools.mjs': `process.kill(process.pid, 'SIGKILL');` });
  const { report: gate } = await createViews(openSubject({ root })).gate({ run: 'latest' });
  expect(gate).toMatchObject({ decision: 'INSUFFICIENT_EVIDENCE', reasons: ['outdated_run'] });
});
