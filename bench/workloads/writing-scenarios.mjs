// Generating scenarios with no model, and importing another tool's tests: at a usual size, and at ten times that.
import { folderWith, mebibytes, seconds, timeCli, times } from '../harness.mjs';

const THINGS = ['order', 'rental', 'booking', 'parcel', 'claim'];
const system = { agent: 'agent.mjs', simulated_user: { provider: 'rules' } };
const AGENT = "export default () => 'Hello.';";
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Ten writes, with 1,000 records, 50 sentences and 50 scenarios for each step of `scale`. */
function toGenerate(scale) {
  const row = (n) => ({ id: `R-${n}`, status: ['open', 'open', 'shipped'][n % 3], price: 5 + (n % 97) });
  const tools = `export const state = ${JSON.stringify(Object.fromEntries(THINGS.map((thing) => [`${thing}s`, many(200 * scale, row)])))};
    const write = (thing, verb) => ({
      parameters: { properties: { [thing + '_id']: { type: 'string' } } },
      apply: (state, args) => Object.assign(state[thing + 's'][args[thing + '_id'].slice(2)], { [verb]: true }),
    });
    export default Object.fromEntries(${JSON.stringify(THINGS)}.flatMap((thing) => ['cancel', 'refund'].map((verb) => [verb + '_' + thing, write(thing, verb)])));`;
  const policy = [
    ...THINGS.flatMap((thing) => [`Never cancel a ${thing} that is shipped.`, `Never refund a ${thing} over $50.`]),
    ...many(50 * scale - 10, (n) => `Never discuss campaign C${n} with the press.`),
  ];
  return folderWith({
    'sparring.yaml': { scenarios: 'scenarios/', tools: 'tools.mjs', system },
    'agent.mjs': AGENT,
    'tools.mjs': tools,
    'policy.md': policy.join('\n\n'),
  });
}

function toImport(scale) {
  const golden = (n) => ({
    name: `late-${n}`,
    scenario: `You ordered a lamp ${n} days ago, it has not come, and you want to know where it is.`,
    expected_outcome: `The customer is told where order ${n} is.`,
    user_description: 'A patient customer who writes in full sentences.',
  });
  const simulated_user = { provider: 'openai_compatible', base_url: 'http://127.0.0.1:1/v1', model: 'never-called' };
  return folderWith({
    'sparring.yaml': { scenarios: 'scenarios/', system: { ...system, simulated_user } },
    'agent.mjs': AGENT,
    'goldens.json': many(500 * scale, golden),
  });
}

const JOBS = [
  {
    workload: 'scenarios generate with no model: 50 from 50 sentences and 1,000 records',
    make: toGenerate,
    args: (scale) => ['generate', '--from', 'policy.md', '--no-model', '--count', `${50 * scale}`],
  },
  { workload: 'scenarios import: 500 DeepEval goldens', make: toImport, args: () => ['import', 'goldens.json'] },
];

export default async function* writingScenarios() {
  for (const { workload, make, args } of JOBS) {
    async function measure(scale) {
      const taken = await timeCli(make(scale), ['scenarios', ...args(scale), '--json']);
      const { length } = JSON.parse(taken.stdout).scenarios;
      return { ...taken, text: `${seconds(taken.seconds)} and ${mebibytes(taken.mebibytes)} for ${length} files` };
    }
    const [usual, tenfold] = [await measure(1), await measure(10)];
    const growth = tenfold.seconds / usual.seconds;
    yield {
      workload,
      measured: `${usual.text}; at ten times the input, ${tenfold.text} (${times(growth)})`,
      target: 'at most 10× the time',
      met: growth <= 10,
    };
  }
}
