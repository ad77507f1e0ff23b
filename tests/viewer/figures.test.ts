import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { importRun } from '../../src/features/import/index.ts';
import { writeNoiseFloor } from '../../src/features/noise/file.ts';
import { rescore } from '../../src/index.ts';
import { RunWriter } from '../../src/store/run-writer.ts';
import { sparring } from '../support/cli.ts';
import { bench, booking, RULES, scenario } from '../support/engine.ts';
import { folderWith, writeFiles } from '../support/folders.ts';
import { desk, region, serve, shows, test, trips, twoRuns } from './support.ts';

const OTHER_USER = { ...RULES, rules: [{ when: '.', say: 'ok' }] };
const CHAT = [
  { role: 'user', content: 'A flight, please' },
  { role: 'assistant', content: 'Where to?' },
];

/** Leaves a run as a kill after its first conversations would. */
function cutShort({ folder, manifest }, kept) {
  const results = readFileSync(`${folder}/results.jsonl`, 'utf8').split('\n');
  writeFileSync(`${folder}/results.jsonl`, `${results.slice(0, kept).join('\n')}\n`);
  const { totals: _totals, finished: _finished, ...started } = manifest;
  writeFileSync(`${folder}/run.json`, JSON.stringify({ ...started, status: 'running' }));
}

function importLogs(root) {
  const logs = folderWith({ 'logs.jsonl': JSON.stringify({ messages: CHAT }) });
  return importRun([`${logs}/logs.jsonl`], { root });
}

test('a line joins only whole runs that can be compared, and only such a run is the default base', async ({ page }) => {
  const { folder, run } = bench({ scenarios: trips(4), concurrency: 1 });
  const first = (await run({ agent: desk(0) })).stored;
  await run({ agent: desk(3), user: OTHER_USER });
  cutShort((await run({ agent: desk(0) })).stored, 1);
  const last = (await run({ agent: desk(1) })).stored;
  await page.goto((await serve(folder)).url);
  await shows(region(page, 'Trend'), /Left out: 1 run.*desk \(the simulated user differs\)/s);
  const lines = await page.locator('polyline').evaluateAll((all) => all.map(({ points }) => points.length));
  expect(lines).toEqual([2, 1]);
  await shows(page.locator('tbody tr').nth(1), /1 of 4 passed, 3 unscored\s+rules/);

  await page.locator('[data-row]').first().click();
  await page.getByRole('link', { name: 'Compare' }).click();
  await shows(region(page, 'Verdict'), first.id);
  expect(await page.getByLabel('Base').locator('option').allInnerTexts()).toEqual([
    expect.stringContaining('desk · rules · 1 of 4 passed, 3 unscored · interrupted'),
    expect.stringContaining('desk · rules · 4 of 4 passed · complete'),
    expect.stringMatching(/1 of 4 passed · complete.*\(the simulated user differs\)/),
  ]);
  await page.getByRole('link', { name: 'Swap sides' }).click();
  await shows(region(page, 'Verdict'), new RegExp(`Base.*${last.id}.*Candidate.*${first.id}`, 's'));
  await shows(page.getByRole('navigation', { name: 'Scenarios' }), 'In the base · Check no-upsell failed');
});

test('runs that do not pair are not compared by default, and an export of them says so', async ({ page }) => {
  const { folder, run } = bench({ scenarios: trips(2), agent: desk(0) });
  const other = (await run({ user: OTHER_USER })).stored;
  await run();
  await page.goto(`${(await serve(folder, { run: 'latest' })).url}/compare`);
  await shows(page.locator('main'), 'No other run pairs with this one');
  const { stdout } = await sparring(folder, 'view', '--baseline', other.id, '--out', 'report.html');
  expect(stdout).toContain('Not comparable: 2 of 2 scenarios cannot be paired (the simulated user differs).');
  writeFiles(folder, { 'site.html/index.txt': 'kept' });
  expect((await sparring(folder, 'view', '--out', 'site.html')).stderr).toContain('This is a folder.');
});

test('the unscored of a killed run are all listed, with the command that resumes it', async ({ page }) => {
  const { folder, run } = bench({ scenarios: trips(5), concurrency: 1 });
  const { stored } = await run({ agent: desk(0) });
  cutShort(stored, 2);
  const sentence = 'Interrupted: 3 of 5 conversations are unscored.';
  expect((await sparring(folder, 'show')).stdout).toContain(sentence);
  await page.goto((await serve(folder, { run: 'latest' })).url);
  await page.getByRole('link', { name: sentence }).click();
  await shows(page.getByRole('status'), '1 to 3 of 3');
  await shows(page.locator('.notice'), `sparring run --resume ${stored.id}`);
  await page.locator('[data-row]').first().click();
  await shows(page.locator('main'), /Unscored.*Replicate 0\s+Not finished/s);
});

test('a crash after the goal is named in the verdict', async ({ page }) => {
  const { folder, run } = bench({ files: { 'tools.mjs': 'export default { book: { apply: () => ({}) } };' } });
  await run({ agent: ({ tools }) => tools.book({ to: 'OSL' }).then(() => Promise.reject(new Error('out of ink'))) });
  await page.goto(`${(await serve(folder, { run: 'latest' })).url}/conversations/trip/0`);
  await shows(region(page, 'Why it failed'), /The agent failed: .*out of ink/);
  await shows(region(page, 'Verdict'), /Ended: agent error.*out of ink.*Goal/s);
});

test("a cause's rows give that cause and its turn, and a wrong argument marks its call", async ({ page }) => {
  const constraints = ['upsell', 'spam'].map((tool) => ({ id: `no-${tool}`, checker: { name: 'never_call', tool } }));
  const { folder, run } = bench({ scenarios: [scenario({ constraints, max_turns: 3 })] });
  await run({ agent: () => booking() });
  const calls = [
    ['upsell', {}],
    ['book', { to: 'BGO' }],
    ['spam', {}],
  ];
  await run({
    agent: () => {
      const [name, args] = calls.shift();
      return { text: `Did ${name}.`, toolCalls: [{ name, args, result: {}, readOnly: name !== 'book' }] };
    },
  });
  const { url } = await serve(folder, { run: 'latest' });
  await page.goto(url);
  await shows(page.locator('.notice').first(), 'Breach:');
  await page.getByRole('link', { name: 'Broke no-spam' }).click();
  await shows(page.locator('tbody'), 'Check no-spam failed at turn 3');
  await page.getByLabel('Cause').selectOption('goal:book');
  await shows(page.locator('tbody'), 'Turn 2 · Goal: book was called with to BGO, not OSL');
  await page.locator('[data-row]').click();
  await shows(page.locator('.turn.linked'), /Did book.*Missed the goal book was called with to BGO/s);

  await page.goto(`${url}/compare`);
  await shows(page.locator('.flips nav'), 'Goal: book was called with to BGO');
  await shows(region(page, 'Why it failed'), /BGO.*no-upsell.*no-spam/s);
});

test('a pass of a log says that only its checks were decided', async ({ page }) => {
  const settings = { every_conversation: [{ id: 'brief', checker: { name: 'never_call', tool: 'refund' } }] };
  const { folder, load } = bench({ settings });
  const { run } = await importLogs(folder);
  await rescore(await load(), run);
  const caveat = 'These conversations have no goal, so a pass means only that no check failed.';
  expect((await sparring(folder, 'show')).stdout).toContain(caveat);
  await page.goto((await serve(folder)).url);
  await shows(page.locator('tbody tr').first(), '1 of 1 passed (checks only)');
  await page.locator('[data-row]').first().click();
  await shows(page.locator('main'), caveat);
  await page.getByRole('link', { name: 'Conversations' }).click();
  await page.locator('[data-row]').click();
  await shows(page.locator('.heading'), 'only in that no check failed');
});

test('beside real, an import is called partial until it ends, and what logs lack is not a zero', async ({ page }) => {
  const { folder, run } = bench({ scenarios: trips(2) });
  const { stored } = await run({ agent: desk(0) });
  const { run: logs } = await importLogs(folder);
  const {
    id: _id,
    created: _created,
    status: _status,
    totals: _totals,
    finished: _finished,
    ...manifest
  } = logs.manifest;
  const writer = RunWriter.create(folder, manifest, []);
  const add = (name) => writer.add({ ...logs.conversation(logs.results()[0]), scenario: name }, {});
  add('first');
  await page.goto(`${(await serve(folder, { run: stored.id })).url}/users`);
  await shows(page.locator('.notice'), 'is still being written: these figures rest on 1 conversation');
  add('second');
  writer.finish({ status: 'complete', planned: 2 });
  await shows(page.locator('.legend .real'), '2 conversations');
  expect(await page.locator('.notice').count()).toBe(0);
  await expect
    .poll(() => region(page, 'How conversations end').textContent())
    .toContain('Goal reached100%not recorded');
});

test("the overview has the noise floor that a comparison goes by, also when it is another version's", async ({
  page,
}) => {
  const { folder, run, before } = await twoRuns();
  const moved = { agent: 1, user: 0, tools: 0, verdict: 0 };
  const replayed = { passed: [12, 11], moved, flaky: [{ id: 'trip-0', passed: [1, 0] }] };
  const { suite_digest, replicates, instrument } = before.manifest;
  const system = { name: 'old-desk', digest: 'old' };
  const file = `${folder}/noise/old-desk.json`;
  writeNoiseFloor({ file, suite_digest, replicates, system, instrument, scenarios: 12, replayed });
  await page.goto((await serve(folder, { run: 'latest' })).url);
  await shows(region(page, 'How far to trust it'), /1 scenario \(8.3 points\)\s+Between 2 identical runs of old-desk/);
  await run({ agent: desk(0), replicates: 2 });
  await page.goto((await serve(folder, { run: 'latest' })).url);
  await shows(region(page, 'How far to trust it'), 'None for this setup');
});

test('the gate decides alike under any name of the run, and says what to do for which rule', async ({ page }) => {
  const { folder, before, after } = await twoRuns();
  const rules = [{ metric: 'completion', no_worse_than_baseline_by: 0.05 }];
  writeFiles(folder, { 'release.yaml': { rules, require_validated_evaluators: false } });
  const { origin } = await serve(folder, { run: after.id, baseline: before.id });
  const gate = region(page, 'Release gate');
  for (const name of [after.id, after.id.slice(0, 19), 'latest']) {
    await page.goto('about:blank');
    await page.goto(`${origin}/#/runs/${name}`);
    await shows(gate.locator('header'), /Against \S+\s+Fail/);
  }
  writeFiles(folder, { 'release.yaml': { rules } });
  await shows(gate.locator('.reasons'), /Rule: completion no worse than .*simulated_user_not_validated.*Open Label/s);
  expect(await gate.getByRole('link', { name: 'Open Label' }).getAttribute('href')).toBe(`#/runs/${after.id}/label`);
  writeFiles(folder, { 'release.yaml': 'rules: [{ metric: completoin, at_least: 0.7 }]' });
  await shows(gate, /Cannot decide.*completoin/s);
  expect(await page.locator('main').innerText()).not.toContain('has no release.yaml');
});
