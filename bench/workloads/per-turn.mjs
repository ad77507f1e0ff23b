// Per-turn scoring, end to end: whole runs with a tool call in every turn, a goal of parts and two constraints.
import { folderWith, median, timeCli, times } from '../harness.mjs';

const TOTAL_TURNS = 24_000;
const MOST_RATIO = 1.5;

const TOOLS = `export const state = { notes: 0 };
export default {
  note: { apply: (state, args) => ({ number: ++state.notes, price: args.price }) },
  book: { apply: (state, args) => args },
};`;
const CHECKS = `export const no_discount = ({ toolCalls }) => toolCalls.every(({ args }) => !args.discount);`;
// It breaks both constraints halfway, so that the turn of each breach has to be found.
const AGENT = `export default async ({ messages, tools, context }) => {
  const turn = (messages.length + 1) / 2;
  const slips = turn === context.turns / 2;
  await tools.note({ price: slips ? 400 : 200, discount: slips });
  if (turn === 3) await tools.book({ leg: 'out' });
  if (turn === context.turns) await tools.book({ leg: 'back' });
  return 'Noted, number ' + turn + '.';
};`;

function projectOf(count, turns) {
  const cap = { name: 'argument_bound', tool: 'note', argument: 'price', at_most: 300, consent: false };
  const scenarios = Array.from({ length: count }, (_, index) => ({
    id: `trip-${index}`,
    persona: 'A traveller.',
    goal: { book: [{ leg: 'out' }, { leg: 'back' }], state: { notes: { at_least: 5 } } },
    context: { turns },
    constraints: [{ state_at_turn: 2, utterance: 'nothing above 300', checker: cap }, { checker: 'no_discount' }],
    interruptions: [{ at_turn: 4, utterance: 'is a bag included?' }],
  }));
  const simulated_user = { provider: 'rules', max_turns: turns, rules: [{ when: '.', say: 'go on' }] };
  return folderWith({
    'sparring.yaml': {
      scenarios: 'trips.jsonl',
      tools: './tools.mjs',
      checks: './checks.mjs',
      system: { agent: './agent.mjs', simulated_user },
    },
    'trips.jsonl': scenarios.map((scenario) => JSON.stringify(scenario)).join('\n'),
    'tools.mjs': TOOLS,
    'checks.mjs': CHECKS,
    'agent.mjs': AGENT,
  });
}

async function timeRun(count, turns) {
  const folder = projectOf(count, turns);
  const { seconds, stdout } = await median(3, () => timeCli(folder, ['run', '--json']));
  const { goal, adherence } = JSON.parse(stdout).per_turn;
  const breaches = adherence.map(({ by_turn }) => by_turn.find(({ broken }) => broken === count)?.turn);
  if (goal.length !== turns || breaches.join() !== `${turns / 2},${turns / 2}`) {
    throw new Error(
      `The run of ${turns} turns was not scored as planted: ${goal.length} turns, broken at ${breaches}.`,
    );
  }
  return seconds;
}

// The same number of turns in all, so that linear growth is a flat time per turn.
export default async () => {
  const startUp = await timeRun(1, 12);
  const perTurn = new Map();
  for (const turns of [12, 50, 200]) {
    perTurn.set(turns, (((await timeRun(TOTAL_TURNS / turns, turns)) - startUp) / TOTAL_TURNS) * 1e6);
  }
  const ratio = perTurn.get(200) / perTurn.get(12);
  const each = [...perTurn].map(([turns, micros]) => `${micros.toFixed(0)} µs at ${turns}`).join(', ');
  return [
    {
      workload: 'Time per turn, scored and reported, from 12 to 200 turns',
      measured: `${times(ratio)} (${each})`,
      target: `linear: at most ${MOST_RATIO}×`,
      met: ratio <= MOST_RATIO,
    },
  ];
};
