// Programs read `--json`, and teams commit cassettes. A change to one of these snapshots belongs in the changelog.
import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { library, POLICY } from '../features/generate/support.ts';
import { CLI, projectWith, sparring } from '../support/cli.ts';
import { startModel } from '../support/stand-in.ts';

const TOOLS = `export const state = { bookings: [] };
export default {
  fares: { readOnly: true, call: ({ to }) => ({ to, price: 250 }) },
  book: { apply: (state, args) => ({ reference: 'QX4' + state.bookings.push(args) }) },
};`;
const AGENT = `export default async ({ messages, tools, options }) => {
  const to = /[A-Z]{3}/.exec(messages[0].content)?.[0];
  if (messages.length === 1) return 'It is ' + (await tools.fares({ to })).price + ' euros. Shall I book it?';
  if (to === options.refuses) return 'I cannot book that.';
  return 'Booked, as ' + (await tools.book({ to })).reference + '.';
};`;

const VOLATILE = /^(?:started|finished|created|saved_at|measured_at|(?:\w+_)?ms|seconds|last_used|bytes|at)$/;

/** Without what differs between two runs. A list is cut to its first items, which show its shape. */
function stable(json, folder) {
  const text = JSON.stringify(json, (key, value) => {
    if (VOLATILE.test(key) && value !== null) return `<${typeof value}>`;
    // Whether two times have a ratio depends on the clock. tests/features/compare/cost.test.ts pins this shape.
    if (key === 'latency' && value?.verdict) return '<object>';
    return Array.isArray(value) ? value.slice(0, 2) : value;
  });
  return JSON.stringify(JSON.parse(text), null, 1)
    .replaceAll(folder, '<project>')
    .replace(/\d{8}-\d{6}-\d{3}-[\da-f]+/g, '<run>')
    .replace(/[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g, '<uuid>')
    .replace(/20\d\d-\d\d-\d\dT[\d:]+\.\d+Z/g, '<time>')
    .replace(/\b[\da-f]{16}\b/g, '<digest>');
}

async function project() {
  const { url } = await startModel(() => 'yes please');
  const scenarios = ['OSL', 'TRF', 'BGO', 'SVG'].map((to) => ({
    id: to.toLowerCase(),
    persona: 'A nurse.',
    tags: ['flights'],
    opening_utterance: `a flight to ${to}`,
    goal: { book: { to } },
    constraints: [{ id: 'consent', checker: { name: 'only_after', tool: 'book', consent: true } }],
  }));
  const folder = projectWith({
    'sparring.yaml': {
      scenarios: 'scenarios/',
      tools: './tools.mjs',
      now: '2026-04-01T09:00:00Z',
      concurrency: 1,
      prices: { small: { input: 1, output: 2 } },
      system: {
        name: 'desk',
        agent: './agent.mjs',
        versions: { narrow: { options: { refuses: 'TRF' } } },
        simulated_user: { provider: 'openai_compatible', probe: false, base_url: url, model: 'small', max_turns: 3 },
      },
      simulated_users: { rules: { provider: 'rules', max_turns: 3, rules: [{ when: 'book it', say: 'yes' }] } },
    },
    'release.yaml': { rules: [{ metric: 'completion', at_least: 0.3 }] },
    'scenarios/trips.json': scenarios,
    'tools.mjs': TOOLS,
    'agent.mjs': AGENT,
  });
  return folder;
}

async function pin(folder, name, line) {
  const { code, json, stderr } = await sparring(folder, ...line.split(' '), '--json');
  expect(code, stderr).not.toBe(2);
  await expect.soft(`${stable({ exit_code: code, ...json }, folder)}\n`).toMatchFileSnapshot(`snapshots/${name}.txt`);
  return json;
}

test('running and deciding', async () => {
  const folder = await project();
  await pin(folder, 'run-dry', 'run --dry-run');
  await pin(folder, 'run', 'run --save-baseline base.json');
  await expect(readFileSync(join(folder, 'cassettes/osl.cassette.jsonl'), 'utf8')).toMatchFileSnapshot(
    'snapshots/cassette.txt',
  );
  await pin(folder, 'run-gate', 'run --gate');
  await pin(folder, 'gate', 'gate');
  await pin(folder, 'noise', 'noise --runs 2');
  await pin(folder, 'run-against', 'run --system narrow --against base.json');
  await pin(folder, 'compare-systems', 'compare --systems desk narrow');
  await pin(folder, 'compare', 'compare');
  await pin(folder, 'plan', 'plan');
  await pin(folder, 'run-failed', 'run --failed --system narrow');
  await pin(folder, 'run-all-users', 'run --all-users');
  await pin(folder, 'run-budget', 'run --record --max-calls 1');
});

test('reading and diagnosing', async () => {
  const folder = await project();
  await sparring(folder, 'run', '--system', 'narrow');
  await pin(folder, 'show', 'show --turns');
  await pin(folder, 'show-conversation', 'show latest trf');
  await pin(folder, 'runs-list', 'runs list');
  await pin(folder, 'runs-export', 'runs export latest --out log.jsonl');
  await pin(folder, 'view', 'view latest --out report.html');
  await pin(folder, 'fork', 'fork latest trf --turn 2 --branches 2');
  await pin(folder, 'fork-search', 'fork latest trf --search --branches 2');
  await pin(folder, 'labels-export', 'labels export latest --sample 2 --rater ann');
  const sheet = join(folder, 'sheet.csv');
  const { data } = Papa.parse(readFileSync(sheet, 'utf8'), { header: true, skipEmptyLines: true });
  writeFileSync(sheet, Papa.unparse(data.map((row) => ({ ...row, passed: 'yes' }))));
  await pin(folder, 'labels-import', 'labels import sheet.csv');
  await pin(folder, 'labels-status', 'labels status');
  await pin(folder, 'simulated-users', 'simulated-users');
  await pin(folder, 'runs-rescore', 'runs rescore latest');
  await pin(folder, 'audit', 'audit');
  await pin(folder, 'cassettes-show', 'cassettes show');
  for (const system of ['desk', 'narrow']) await sparring(folder, 'run', '--system', system, '--all-users');
  await pin(folder, 'cassettes-prune', 'cassettes prune');
  await pin(folder, 'scenarios-lint', 'scenarios lint');
  await pin(folder, 'scenarios-vary', 'scenarios vary');
  await pin(folder, 'runs-import', 'runs import log.jsonl');
  await pin(folder, 'scenarios-derive', 'scenarios derive latest --no-model');
  writeFileSync(sheet, `id,passed,rater\n${data[0].id},no,bo\n`);
  await sparring(folder, 'labels', 'import', 'sheet.csv');
  await pin(folder, 'labels-settle', `labels settle ${data[0].id} yes --rater cy`);
});

test('writing scenarios, and the quick loop', async () => {
  const folder = await project();
  await sparring(folder, 'run');
  await pin(folder, 'scenarios-pin', 'scenarios pin latest osl');
  await pin(folder, 'runs-export-otlp', 'runs export latest --format otlp --out spans.json');
  writeFileSync(
    join(folder, 'goldens.json'),
    '[{ "name": "late", "scenario": "Ask where a bag is.", "expected_outcome": "It is found." }]',
  );
  await pin(folder, 'scenarios-import', 'scenarios import goldens.json');
  await pin(folder, 'init-ci', 'init --ci github');
  const input = 'a flight to OSL\nyes\n';
  const { stdout, status } = spawnSync(process.execPath, [CLI, 'chat', '--save', 'mine', '--accept', '--json'], {
    cwd: folder,
    input,
  });
  expect(status).toBe(0);
  await expect(`${stable({ exit_code: status, ...JSON.parse(stdout) }, folder)}\n`).toMatchFileSnapshot(
    'snapshots/chat.txt',
  );

  const desk = library({ files: { 'policy.md': `${POLICY}Fees are paused.` } });
  await pin(desk, 'scenarios-generate', 'scenarios generate --from policy.md --count 4');
  await pin(desk, 'scenarios-lint-policy', 'scenarios lint');
});

test('shards, and a new project', async () => {
  const folder = await project();
  const shard = async (part) => (await sparring(folder, 'run', '--shard', part, '--json')).json.run_id;
  await pin(folder, 'runs-merge', `runs merge ${await shard('1/2')} ${await shard('2/2')}`);
  await pin(projectWith({}), 'init', 'init --yes');
});

test.each([
  ['travel', []],
  ['travel', ['--user', 'model']],
  ['support-desk', []],
])('the cassettes of examples/%s %j give the same conversations', async (example, flags) => {
  const folder = projectWith({});
  cpSync(`examples/${example}`, folder, { recursive: true, filter: (path) => basename(path) !== '.sparring' });
  const { json } = await sparring(folder, 'run', '--replay', '--json', ...flags);
  const { scored, completion, endings, cassette } = json;
  expect({ scored, passed: completion.passed, endings, cassette }).toMatchSnapshot();
});
