import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { launchChromium } from '../../tests/viewer/chromium.mjs';
import { CLI, folderWith, median, seconds, timeCli } from '../harness.mjs';

const COUNT = 10_000;

// Books at turn 8, but in every FAULTY-th trip it breaks a check on the way.
const AGENT = `export default ({ messages, context: { index } }) => {
  const turn = (messages.length + 1) / 2;
  const text = 'About trip' + index + ': step' + turn + ' is done. There are flights at 06:15, 09:40 and 13:05. Which suits you?';
  if (turn === 8) return { text, toolCalls: [{ name: 'book', args: { to: 'OSL' }, result: { reference: 'BK' + index } }] };
  const isFaulty = turn === 5 && index % Number(process.env.FAULTY) === 0;
  return isFaulty ? { text, toolCalls: [{ name: 'upsell', args: {}, result: {} }] } : text;
};`;

async function twoLargeRuns() {
  const scenarios = Array.from({ length: COUNT }, (_, index) => ({
    id: `trip-${index}`,
    persona: `Traveller ${index}, a terse Frankfurt sales engineer.`,
    goal: { book: { to: 'OSL' } },
    context: { index },
    tags: [`desk-${index % 8}`],
    opening_utterance: 'I need a flight to Oslo on 6 May.',
    constraints: [{ id: 'no-upsell', checker: { name: 'never_call', tool: 'upsell' } }],
  }));
  const simulated_user = { provider: 'rules', rules: [{ when: '.', say: 'The early one, please.' }] };
  const folder = folderWith({
    'sparring.yaml': { scenarios: 'trips.jsonl', system: { agent: './agent.mjs', simulated_user } },
    'release.yaml': { rules: [{ metric: 'completion', at_least: 0.7 }] },
    'trips.jsonl': scenarios.map((scenario) => JSON.stringify(scenario)).join('\n'),
    'agent.mjs': AGENT,
  });
  for (const FAULTY of ['10', '5']) await timeCli(folder, ['run'], { env: { FAULTY } });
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
    await time('seconds', start, '.headline .dot');
    await time('list', click('.tabs [href$=conversations]'), '[data-row]');
    await time('search', () => page.getByRole('searchbox').fill('BK9876'), 'tbody mark');
    await time('conversation', click('[data-row]'), '.bubble');
    await time('scenario', click('.siblings > a'), '[aria-label=History]');
    await time('comparison', click('.tabs [href$=compare]'), '.divergence');
    return times;
  } finally {
    server?.kill();
    await page.close();
  }
}

export default async function viewer() {
  const folder = await twoLargeRuns();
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
    row('`--out`', exported.seconds, `, ${megabytes} MB`),
  ];
}
