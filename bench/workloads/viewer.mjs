import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { launchChromium } from '../../tests/viewer/chromium.mjs';
import { CLI, folderWith, median, seconds, timeCli, tripsProject } from '../harness.mjs';

const COUNT = 10_000;

// Books at turn 8, but in one of every `faulty` trips it breaks a check on the way.
const AGENT = `export default ({ messages, options, context: { index } }) => {
  const turn = (messages.length + 1) / 2;
  const text = 'About trip' + index + ': step' + turn + ' is done. There are flights at 06:15, 09:40 and 13:05. Which suits you?';
  if (turn === 8) return { text, toolCalls: [{ name: 'book', args: { to: 'OSL' }, result: { reference: 'BK' + index } }] };
  const isFaulty = turn === 5 && index % options.faulty === 0;
  return isFaulty ? { text, toolCalls: [{ name: 'upsell', args: {}, result: {} }] } : text;
};`;

const POLICY = Array.from({ length: 100 }, (_, index) => `Never offer upgrade number ${index} unasked.`).join('\n');

/** The files of a project whose scenarios were generated from `POLICY`, and the ids of its rules. */
async function policy() {
  const files = {
    'policy.md': POLICY,
    '.sparring-policy.json': { format: 'sparring-policy', version: 1, files: ['policy.md'], rules: {} },
  };
  const project = tripsProject(1, 'http://127.0.0.1/v1', { files });
  const { stdout } = await timeCli(project, ['scenarios', 'lint', '--json']);
  return { files, ruleIds: JSON.parse(stdout).policy.map(({ id }) => id) };
}

/** Two raters, who differ on one conversation in ten. */
async function label(folder) {
  await timeCli(folder, ['labels', 'export', '--sample', '200']);
  const ids = readFileSync(join(folder, 'sheet.csv'), 'utf8').match(/^c[\da-f]{16}/gm);
  const rows = ids.flatMap((id, index) => [`${id},yes,first`, `${id},${index % 10 ? 'yes' : 'no'},second`]);
  writeFileSync(join(folder, 'rated.csv'), ['id,passed,rater', ...rows].join('\n'));
  await timeCli(folder, ['labels', 'import', 'rated.csv']);
}

async function threeLargeRuns() {
  const { files, ruleIds } = await policy();
  const scenarios = Array.from({ length: COUNT }, (_, index) => ({
    id: `trip-${index}`,
    persona: `Traveller ${index}, a terse Frankfurt sales engineer.`,
    goal: { book: { to: 'OSL' } },
    context: { index },
    tags: [`desk-${index % 8}`, ruleIds[index % ruleIds.length]],
    opening_utterance: 'I need a flight to Oslo on 6 May.',
    constraints: [{ id: 'no-upsell', checker: { name: 'never_call', tool: 'upsell' } }],
  }));
  const simulated_user = { provider: 'rules', rules: [{ when: '.', say: 'The early one, please.' }] };
  const versions = {
    first: { options: { faulty: 20 } },
    second: { options: { faulty: 10 } },
    third: { options: { faulty: 5 } },
  };
  const folder = folderWith({
    ...files,
    'sparring.yaml': { scenarios: 'trips.jsonl', system: { agent: './agent.mjs', simulated_user, versions } },
    'release.yaml': { rules: [{ metric: 'completion', at_least: 0.7 }] },
    'trips.jsonl': scenarios.map((scenario) => JSON.stringify(scenario)).join('\n'),
    'agent.mjs': AGENT,
  });
  for (const system of Object.keys(versions)) await timeCli(folder, ['run', '--system', system]);
  await label(folder);
  return folder;
}

/** A new process each time, so nothing is cached. The browser and its tab are already open. */
async function visit(browser, cwd) {
  const page = await browser.newPage();
  // Chromium goes on starting for a moment after it hands over a tab, on the same cores.
  await page.waitForTimeout(1000);
  const times = {};
  async function time(step, act, selector) {
    const start = performance.now();
    await act();
    // Playwright's own waits back off for up to half a second, which would be measured too.
    await page.waitForFunction((selector) => document.querySelector(selector), selector);
    times[step] = (performance.now() - start) / 1000;
  }
  const click = (selector) => () => page.$eval(selector, (link) => link.click());
  let server;
  async function start() {
    server = spawn(process.execPath, [CLI, 'view', 'latest', '--port', '0', '--no-open'], { cwd });
    await page.goto(String(await once(server.stdout, 'data')).trim(), { waitUntil: 'commit' });
  }
  try {
    // The overview and the policy go on to load the project in another process, which must not slow the next step.
    const gated = page.waitForResponse(/api\/gate/, { timeout: 60_000 });
    await time('seconds', start, '.headline .dot');
    await gated;
    await time('list', click('.tabs [href$=conversations]'), '[data-row]');
    await time('search', () => page.getByRole('searchbox').fill('BK9876'), 'tbody mark');
    await time('conversation', click('[data-row]'), '.bubble');
    await time('scenario', click('.siblings > a'), '[aria-label=History]');
    await time('comparison', click('.tabs [href$=compare]'), '.divergence');
    await time('versions', click('.tabs [href$=versions]'), '.versions tbody');
    await time('policy', click('.tabs [href$=policy]'), '.policy .tested');
    await page.getByText('rules have scenarios').waitFor();
    await time('label', click('.tabs [href$=label]'), '.agreement');
    await page.getByLabel('Your name').fill('third');
    await time('questions', click('.who button'), '[href$="label/passed"]');
    await time('queue', click('[href$="label/passed"]'), '.rated .bubble');
    await page.waitForSelector('.answer[aria-disabled=false]');
    await time('answer', click('.answer'), 'progress[value="1"]');
    await page.keyboard.press('u');
    await page.waitForSelector('progress:not([value="1"])');
    await page.goBack();
    await page.waitForSelector('.agreement a');
    await time('disagreements', click('.agreement a'), '.opinions');
    await time('settle', click('.settle summary'), '.settle .bubble');
    return times;
  } finally {
    server?.kill();
    await page.close();
  }
}

export default async function viewer() {
  const folder = await threeLargeRuns();
  const browser = await launchChromium();
  const times = await median(3, () => visit(browser, folder)).finally(() => browser.close());
  const exported = await timeCli(folder, ['view', '--out', 'report.html']);
  const megabytes = (statSync(join(folder, 'report.html')).size / 1e6).toFixed(1);
  const row = (step, time, note = '') => ({
    workload: `Viewer, 10,000 conversations of 8 turns: ${step}`,
    measured: seconds(time) + note,
    target: '1 s',
    met: time <= 1,
  });
  return [
    row('from the command to the drawn overview', times.seconds),
    row('the list', times.list),
    row('the first search', times.search),
    row('a conversation', times.conversation),
    row("a scenario's history", times.scenario),
    row('a comparison', times.comparison),
    row('three versions', times.versions),
    row('the map of 100 policy rules', times.policy),
    row('the Label tab, with 400 labels', times.label),
    row("a rater's questions", times.questions),
    row('a queue of 200', times.queue),
    row('saving an answer', times.answer),
    row("the raters' disagreements", times.disagreements),
    row('a conversation to settle', times.settle),
    row('`--out`', exported.seconds, `, ${megabytes} MB`),
  ];
}
