// What user tools, visits and buttons cost: whole runs with the same number of turns, each against a plain one.
import { folderWith, median, timeCli, times } from '../harness.mjs';

const SCENARIOS = 1000;
const TURNS = 12;
const MOST_RATIO = 2;

const TOOLS = `export const state = { presses: 0 };
export default { press: { apply: (state) => ++state.presses }, note: { apply: () => 'noted' } };`;
const AGENT = `export default async ({ messages, tools, context }) => {
  await tools.note();
  const text = 'Step ' + messages.length + '.';
  return context.buttons ? { text, buttons: [{ text: 'go on', value: '/next' }, 'stop'] } : text;
};`;

const later = { after: '1 day', opening_utterance: 'me again' };
const KINDS = {
  plain: {},
  'a call by the user in each turn': { user_tools: ['press'], rules: [{ when: '.', call: 'press' }] },
  'four visits': { max_turns: TURNS / 4, visits: [later, later, later] },
  'a button pressed in each turn': { context: { buttons: true } },
};

async function timeRun(fields) {
  const scenarios = Array.from({ length: SCENARIOS }, (_, index) => ({
    id: `case-${index}`,
    persona: 'A customer.',
    opening_utterance: 'hello',
    goal: { note: Array(TURNS).fill({}) },
    ...fields,
  }));
  const simulated_user = { provider: 'rules', max_turns: TURNS, rules: [{ when: '.', say: 'go on' }] };
  const folder = folderWith({
    'sparring.yaml': {
      scenarios: 'cases.jsonl',
      tools: './tools.mjs',
      system: { agent: './agent.mjs', simulated_user },
    },
    'cases.jsonl': scenarios.map((scenario) => JSON.stringify(scenario)).join('\n'),
    'tools.mjs': TOOLS,
    'agent.mjs': AGENT,
  });
  const { seconds, stdout } = await median(3, () => timeCli(folder, ['run', '--json']));
  const { passed } = JSON.parse(stdout).completion;
  if (passed !== SCENARIOS) throw new Error(`Only ${passed} conversations ran all their ${TURNS} turns.`);
  return seconds;
}

export default async () => {
  const { plain, ...others } = KINDS;
  const base = await timeRun(plain);
  const rows = [];
  for (const [kind, fields] of Object.entries(others)) {
    const ratio = (await timeRun(fields)) / base;
    rows.push({
      workload: `1,000 conversations of ${TURNS} turns with ${kind}, against plain ones`,
      measured: times(ratio),
      target: `at most ${MOST_RATIO}×`,
      met: ratio <= MOST_RATIO,
    });
  }
  return rows;
};
