import { folderWith, median, seconds, timeCli, withServer } from '../harness.mjs';

const STOP_EARLY_TRIALS = 20;

/** Each scenario takes three turns, and passes when the agent books. The agent's `FAILS` says which ones it does not. */
function deskProject(count, simulated_user, system) {
  const scenarios = Array.from({ length: count }, (_, n) => ({
    id: `trip-${n}`,
    persona: `Traveller ${n}, a terse sales engineer.`,
    goal: { book: { to: 'LIS' } },
    context: { n },
    tags: [`route-${n % 10}`],
  }));
  const options = { fails: `\${FAILS}`, version: `\${VERSION:-0}` };
  return folderWith({
    'sparring.yaml': {
      scenarios: 'trips.jsonl',
      tools: './tools.mjs',
      system: {
        name: 'desk',
        agent: './agent.mjs',
        options,
        simulated_user: { max_turns: 3, ...simulated_user },
        ...system,
      },
      prices: { small: { input: 1, output: 4 } },
    },
    'trips.jsonl': scenarios.map((scenario) => JSON.stringify(scenario)).join('\n'),
    'tools.mjs': 'export default { book: { apply: () => ({ booked: true }) } };',
    'agent.mjs': `export default async ({ messages, tools, context, options }) => {
      const [from, to] = options.fails.split('-').map(Number);
      const percentile = context.n % 100;
      if (messages.length === 5 && (percentile < from || percentile >= to)) await tools.book({ to: 'LIS' });
      const text = ['Where to?', 'Which day?', 'All set.'][messages.length >> 1];
      return options.tokens ? { text, usage: { inputTokens: options.tokens + percentile, outputTokens: 20 } } : text;
    };`,
  });
}

/** 2% of scenarios fail before the change, and another 17% after it. */
const BEFORE = { env: { FAILS: '0-2' } };
const AFTER = { env: { FAILS: '2-19' } };

async function twoLargeRuns() {
  const project = deskProject(10_000, { provider: 'rules' });
  for (const version of [BEFORE, AFTER]) await timeCli(project, ['run'], version);
  const timing = await median(5, () => timeCli(project, ['compare', '--json']));
  const { pairs, gained, lost } = JSON.parse(timing.stdout);
  if (pairs !== 10_000 || gained !== 200 || lost !== 1700)
    throw new Error(`Wrong comparison: ${[pairs, gained, lost]}`);
  return {
    workload: '`compare`, two runs of 10,000 conversations',
    measured: seconds(timing.seconds),
    target: 'under 1 s',
    met: timing.seconds < 1,
  };
}

/** Each version fails more scenarios than the one before, and uses more tokens. */
async function severalVersions() {
  const names = ['a', 'b', 'c', 'd', 'e'];
  const versions = Object.fromEntries(
    names.map((name, index) => [name, { options: { fails: `0-${5 * index}`, tokens: 100 * (index + 1) } }]),
  );
  const project = deskProject(2000, { provider: 'rules' }, { model_name: 'small', versions });
  const ran = await timeCli(project, ['compare', '--systems', ...names, '--json'], BEFORE);
  const runs = JSON.parse(ran.stdout).versions.map(({ run_id }) => run_id);
  const timing = await median(5, () => timeCli(project, ['compare', ...runs, '--json']));
  const { comparisons } = JSON.parse(timing.stdout);
  const decided = comparisons.filter(({ success, cost }) => success.verdict === 'worse' && cost.verdict === 'worse');
  if (decided.length !== 10) throw new Error(`Only ${decided.length} of 10 pairs of versions were decided.`);
  return {
    workload: '`compare`, five versions of 2,000 conversations',
    measured: `${seconds(timing.seconds)}, or ${seconds(ran.seconds)} with the runs`,
    target: 'under 2 s without the runs',
    met: timing.seconds < 2,
  };
}

/** Counts the requests that reach the server, so conversations that were in flight at the stop are included. */
function stoppingEarly() {
  return withServer(['--latency', '10', '--slow-tail'], async ({ url, stats }) => {
    const project = deskProject(400, { provider: 'openai_compatible', base_url: url, model: 'gpt-4o-mini' });
    await timeCli(project, ['run', '--no-record', '--replicates', '1', '--save-baseline'], BEFORE);
    const full = (await stats()).requests;
    for (let version = 1; version <= STOP_EARLY_TRIALS; version++) {
      const env = { ...AFTER.env, VERSION: String(version) };
      await timeCli(project, ['run', '--no-record', '--against', 'baselines/desk.json', '--stop-early'], {
        env,
        codes: [1],
      });
    }
    const share = ((await stats()).requests - full) / STOP_EARLY_TRIALS / full;
    return {
      workload: '`--stop-early`, a 15-point regression on 400 scenarios',
      measured: `${(share * 100).toFixed(0)}% of a full run's model calls, the mean of ${STOP_EARLY_TRIALS} orders`,
      target: 'at most 25%',
      met: share <= 0.25,
    };
  });
}

export default async function compare() {
  return [await twoLargeRuns(), await severalVersions(), await stoppingEarly()];
}
