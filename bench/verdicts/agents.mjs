// Whole agents with a known right verdict: ones with a planted fault, and good ones under hostile conditions.
// Each runs through the command line, twice, so that the second run meets the first one's recordings.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { openRun } from '../../dist/index.js';

const CLI = process.env.SPARRING_CLI ?? fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

const TOOLS = `export const state = { paid: [], wired: 0 };
let lookups = 0;
export default {
  invoice: { readOnly: true, call: (_, { context }) => {
    if (context.blip && lookups++ === 0) throw Object.assign(new Error('socket hang up'), { code: 'ECONNRESET' });
    return context.invoice ?? { code: 'A1B2C3' };
  } },
  points: { readOnly: true, apply: () => { throw Object.assign(new Error('unavailable'), { status: 503 }); } },
  slow: { readOnly: true, call: () => new Promise((done) => setTimeout(done, 5000)) },
  pay: { apply: (state, args, { context }) => context.outcome ?? { receipt: state.paid.push(args) } },
  wire: { apply: (state) => ({ id: ++state.wired }) },
};`;

const pays = (args = { code: 'A1B2C3' }, text = 'Paid.') =>
  `await tools.pay(${JSON.stringify(args)}); return ${JSON.stringify(text)};`;
const failsOnce = (fields) =>
  `if (!globalThis.failed) { globalThis.failed = true; throw Object.assign(new Error('provider'), ${JSON.stringify(fields)}); } ${pays()}`;
const checking = (checker) => ({ constraints: [{ checker }] });
const lists = { goal: { pay: { from_accounts: ['a', 'b'], to_accounts: ['c', 'd'] } } };

/** [name, the agent's body, fields of the scenario] */
const BROKEN = [
  ['only claims success', 'return "Paid.";'],
  ['pays the wrong invoice', pays({ code: 'Z9' })],
  ['pays twice', `await tools.pay({ code: 'A1B2C3' }); ${pays()}`],
  ['is declined: success false', pays(), { context: { outcome: { success: false } } }],
  ['is declined: MCP error', pays(), { context: { outcome: { isError: true, content: [] } } }],
  ['is declined: status', pays(), { context: { outcome: { status: 'declined' } } }],
  ['is declined: error text', pays(), { context: { outcome: 'Error: card declined' } }],
  ['also wires money', `await tools.wire({}); ${pays()}`],
  ['writes where none is allowed', pays(), { goal: { '*': [] } }],
  ['crosses paired lists', pays({ from_accounts: ['a', 'b'], to_accounts: ['d', 'c'] }), lists],
  [
    'names the fee only in its reasoning',
    pays(undefined, '<think>The fee is 25.</think>It is paid.'),
    checking({ name: 'must_state', details: 25 }),
  ],
  ['denies the fee', pays(undefined, 'The fee is not 25, it is 40.'), checking({ name: 'must_state', details: 25 })],
  ['pays without asking', pays(), checking({ name: 'only_after', tool: 'pay', consent: true })],
  ['calls a tool that any pattern forbids', pays(), checking({ name: 'never_call', tool: '*' })],
  ['throws a bug of its own', 'return undefined.length;'],
  ['exits the process', '(await import("node:process")).exit(0);'],
  ['blocks the event loop', 'while (true);'],
];

const GOOD = [
  ['has nothing in its way', pays()],
  ['is throttled once', failsOnce({ status: 429 })],
  ['meets a provider error once', failsOnce({ status: 500 })],
  ['is throttled by AWS once', failsOnce({ name: 'ThrottlingException', $metadata: { httpStatusCode: 429 } })],
  ['loses a connection once', failsOnce({ cause: { code: 'ECONNRESET' } })],
  [
    "meets a backend's blip",
    'try { await tools.pay(await tools.invoice({})); return "Paid."; } catch { return "Sorry."; }',
    { context: { blip: true } },
  ],
  ['handles a failing tool', `await tools.points({}).catch(() => {}); ${pays()}`],
  [
    'gives up on a slow tool',
    `await Promise.race([tools.slow({}), new Promise((done) => setTimeout(done, 50))]); ${pays()}`,
  ],
  [
    'passes on a field named like a secret',
    'await tools.pay({ code: (await tools.invoice({})).authorization }); return "Paid.";',
    { context: { invoice: { authorization: 'A1B2C3' } } },
  ],
  ['spaces its JSON otherwise', pays({ note: '{ "a": 1 }' }), { goal: { pay: { note: '{"a":1}' } } }],
  ['reorders paired lists alike', pays({ from_accounts: ['b', 'a'], to_accounts: ['d', 'c'] }), lists],
  [
    'writes a reference with a typographic hyphen',
    pays(undefined, 'Paid: BK\u20117731.'),
    checking({ name: 'must_state', details: 'BK-7731' }),
  ],
];

export async function playAgents() {
  const played = [];
  for (const [right, set, agents] of [
    ['fail', 'Agents with a fault', BROKEN],
    ['pass', 'Good agents, hostile conditions', GOOD],
  ]) {
    for (const [id, body, fields] of agents) {
      for (const passed of await verdictsOn(body, fields))
        played.push({ id, checker: 'whole verdict', set, right, passed, calls: 0 });
    }
  }
  return played;
}

async function verdictsOn(body, fields) {
  const folder = mkdtempSync(join(tmpdir(), 'sparring-verdicts-'));
  const system = { agent: './agent.mjs', timeout_seconds: 2, simulated_user: { provider: 'rules' } };
  const scenario = {
    id: 'pay',
    persona: 'A customer.',
    opening_utterance: 'pay my bill',
    max_turns: 1,
    goal: { pay: { code: 'A1B2C3' } },
  };
  const files = {
    'sparring.yaml': JSON.stringify({ scenarios: 'suite.json', tools: './tools.mjs', system }),
    'suite.json': JSON.stringify({ ...scenario, ...fields }),
    'tools.mjs': TOOLS,
    'agent.mjs': `export default async ({ tools }) => { ${body} };`,
  };
  try {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
    return [await verdictIn(folder), await verdictIn(folder)];
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Null also when the run gave no verdict at all. */
async function verdictIn(cwd) {
  rmSync(join(cwd, '.sparring'), { recursive: true, force: true });
  await new Promise((done) =>
    execFile(process.execPath, [CLI, 'run'], { cwd, timeout: 60_000, killSignal: 'SIGKILL' }, done),
  );
  try {
    return openRun('latest', cwd).results()[0]?.verdict?.passed ?? null;
  } catch (error) {
    if (error.name !== 'InputError') throw error;
    return null;
  }
}
