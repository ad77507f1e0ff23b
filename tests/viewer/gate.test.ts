import { expect, test } from 'vitest';
import { createViews, openSubject } from '../../src/viewer/data/views.ts';
import { sparring } from '../support/cli.ts';
import { folderWith, writeFiles } from '../support/folders.ts';

const trips = (to) =>
  Array.from({ length: 6 }, (_, index) => ({ id: `trip-${index}`, persona: 'A traveller.', goal: { book: { to } } }));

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
    const [{ gate }, { json }] = await Promise.all([
      views.overview({ run: 'latest' }),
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
  expect((await views.overview({ run: 'latest' })).gate.outdated).toEqual(['the agent has changed (agent.mjs)']);

  await sparring(root, 'run');
  expect(await decision()).toBe('PASS');
});

test('a project that kills the check does not pass in the viewer', async () => {
  const root = folderWith(FILES);
  await sparring(root, 'run');
  writeFiles(root, { 'tools.mjs': `process.kill(process.pid, 'SIGKILL');` });
  const { gate } = await createViews(openSubject({ root })).overview({ run: 'latest' });
  expect(gate).toMatchObject({ decision: 'INSUFFICIENT_EVIDENCE', reasons: ['outdated_run'] });
});
