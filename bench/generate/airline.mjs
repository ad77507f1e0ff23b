// Generates from tau2-bench's airline policy, whose tools do not check it, and counts the scenarios that it contradicts.
// The tools are known only by the shape of recorded calls, and the records are those that recorded lookups gave.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { folderWith, seconds, timeCli } from '../harness.mjs';

const options = { 'base-url': { type: 'string' }, model: { type: 'string' }, count: { type: 'string', default: '20' } };
const { values: flags, positionals } = parseArgs({ allowPositionals: true, options });
if (positionals.length !== 2) {
  console.error('node bench/generate/airline.mjs POLICY TAU_BENCH_RESULTS [--base-url URL --model NAME] [--count N]');
  process.exit(2);
}
const NOW = '2024-05-15T15:00:00Z';
const messages = JSON.parse(readFileSync(positionals[1], 'utf8')).flatMap(({ traj }) => traj);

function schemaOf(value) {
  if (Array.isArray(value)) return { type: 'array', items: schemaOf(value[0] ?? '') };
  if (typeof value !== 'object') return { type: typeof value };
  return {
    type: 'object',
    properties: Object.fromEntries(Object.entries(value).map(([name, one]) => [name, schemaOf(one)])),
  };
}

const calls = messages.flatMap(({ tool_calls }) => tool_calls ?? []).map((call) => call.function);
const tools = [
  ...new Map(
    calls.map(({ name, arguments: args }) => [name, { name, parameters: schemaOf(JSON.parse(args)) }]),
  ).values(),
];
const records = { users: {}, reservations: {} };
for (const [index, { role, name, content }] of messages.entries()) {
  if (role !== 'tool' || !/^get_(?:user|reservation)_details$/.test(name) || !content.startsWith('{')) continue;
  const [id] = Object.values(JSON.parse(messages[index - 1].tool_calls[0].function.arguments));
  records[name.includes('user') ? 'users' : 'reservations'][id] ??= JSON.parse(content);
}

/** Whether the policy lets the agent make the call for a customer who gives no further reason. */
function isAllowed({ tool, args }) {
  const booked = records.reservations[args.reservation_id];
  if (tool === 'send_certificate') return false;
  if (tool === 'update_reservation_baggages') return args.total_baggages > booked.total_baggages;
  if (tool === 'update_reservation_flights') return booked.cabin !== 'basic_economy';
  if (tool !== 'cancel_reservation') return true;
  const isRecent = Date.parse(NOW) - Date.parse(`${booked.created_at}Z`) < 86_400_000;
  return booked.flights.every(({ date }) => date > NOW) && (booked.cabin === 'business' || isRecent);
}

const user = flags.model
  ? { provider: 'openai_compatible', base_url: flags['base-url'], model: flags.model }
  : { provider: 'rules' };
const system = { agent: 'agent.mjs', read_only: ['calculate', 'think'], simulated_user: user };
const folder = folderWith({
  'sparring.json': JSON.stringify({ scenarios: 'scenarios/', now: NOW, system }),
  'agent.mjs': "export default () => 'Hello.';",
  'tools.json': JSON.stringify(tools),
  'records.json': JSON.stringify(records),
});
const command = [
  'scenarios',
  'generate',
  '--from',
  resolve(positionals[0]),
  'tools.json',
  'records.json',
  '--count',
  flags.count,
  '--json',
];
const timing = await timeCli(folder, command, { codes: [0, 3] });
const generation = JSON.parse(timing.stdout);
console.table(generation.tools, ['name', 'granted', 'refused', 'drafts', 'problem']);
console.table(generation.dropped);
const isWrong = ({ requests }) => requests.some((request) => isAllowed(request) === request.is_refused);
const inSuite = generation.scenarios.filter((one) => !one.is_draft);
for (const one of inSuite)
  console.log(isWrong(one) ? 'wrong' : 'right', one.id, JSON.stringify(one.requests.map(({ args }) => args)));
console.log(
  `${inSuite.length} scenarios in ${seconds(timing.seconds)}; the policy contradicts ${inSuite.filter(isWrong).length}`,
);
