// What injected faults cost: the same conversations with and without them, and whether delays hold others up.
import { folderWith, median, seconds, timeCli, times } from '../harness.mjs';

const CONVERSATIONS = 2000;
const TURNS = 8;
const MOST_RATIO = 1.5;
const DELAYED = 256;

const TOOLS = `export const state = { bookings: [] };
export default {
  search: { readOnly: true, apply: (state, args) => [args] },
  book: { apply: (state, args) => ({ id: state.bookings.push(args) }) },
};`;
const AGENT = `export default async ({ messages, tools }) => {
  const turn = (messages.length + 1) / 2;
  await tools.search({ turn }).catch(() => {});
  const book = () => tools.book({ to: 'OSL' });
  if (turn === ${TURNS}) await book().catch(book);
  return 'Noted, number ' + turn + '.';
};`;
const CHECKS = ['no_false_success', 'no_double_write'].map((name) => ({ checker: { name, tool: 'book' } }));

async function timeRun(count, faults, fired) {
  const scenario = { persona: 'A traveller.', goal: { book: { to: 'OSL' } }, faults, constraints: faults && CHECKS };
  const simulated_user = { provider: 'rules', max_turns: TURNS, rules: [{ when: '.', say: 'go on' }] };
  const folder = folderWith({
    'sparring.yaml': {
      scenarios: 'trips.jsonl',
      tools: './tools.mjs',
      system: { agent: './agent.mjs', simulated_user },
    },
    'trips.jsonl': Array.from({ length: count }, (_, at) => JSON.stringify({ id: `t${at}`, ...scenario })).join('\n'),
    'tools.mjs': TOOLS,
    'agent.mjs': AGENT,
  });
  const timed = await median(3, () => timeCli(folder, ['run', '--json']));
  const report = JSON.parse(timed.stdout);
  if (report.completion.passed !== count || (report.faults?.fired.of ?? 0) !== fired) {
    throw new Error(`The run was not scored as planted: ${JSON.stringify([report.completion, report.faults])}`);
  }
  return timed.seconds;
}

export default async () => {
  const plain = await timeRun(CONVERSATIONS, undefined, 0);
  const faults = [
    { tool: 'search', chance: 0.3, timeout: true },
    { tool: 'book', on_call: 1, error: 503 },
  ];
  const faulty = await timeRun(CONVERSATIONS, faults, CONVERSATIONS);
  const timeDelay = (delay) => timeRun(DELAYED, [{ tool: 'book', delay }], DELAYED);
  const delayed = (await timeDelay('1s')) - (await timeDelay('1ms'));
  // 64 conversations wait at once.
  const waiting = DELAYED / 64;
  return [
    {
      workload: `${CONVERSATIONS.toLocaleString('en')} conversations of ${TURNS} turns, with faults and their checks`,
      measured: `${times(faulty / plain)} (${seconds(faulty)}, and ${seconds(plain)} without)`,
      target: `at most ${MOST_RATIO}×`,
      met: faulty / plain <= MOST_RATIO,
    },
    {
      workload: `${DELAYED} conversations with a delay of 1 s each: the time that it adds`,
      measured: seconds(delayed),
      target: `delays overlap: at most ${seconds(waiting * MOST_RATIO)}`,
      met: delayed <= waiting * MOST_RATIO,
    },
  ];
};
