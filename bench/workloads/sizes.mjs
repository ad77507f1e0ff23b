// Commands on inputs that are large in other ways than the count of conversations. Each is also timed at a tenth.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, mebibytes, seconds, timeCli, times } from '../harness.mjs';

const scenario = (index) => `id: s${index}\npersona: Traveller ${index}.\ngoal:\n  book: { to: OSL }\n`;

function project(turns, files) {
  const simulated_user = { provider: 'rules', max_turns: turns, rules: [{ when: '.', say: 'go on' }] };
  return folderWith({
    'sparring.yaml': { scenarios: 'scenarios', tools: 'tools.mjs', system: { agent: 'agent.mjs', simulated_user } },
    'tools.mjs': `const rows = Array.from({ length: 2000 }, (_, id) => ({ id, city: 'Oslo', note: 'a window seat' }));
      export default { search: { readOnly: true, call: () => rows } };`,
    'agent.mjs': `export default ({ messages }) => 'answer' + messages.length;`,
    'scenarios/s0.yaml': scenario(0),
    ...files,
  });
}

const SEARCHING = `export default async ({ tools, messages }) => (await tools.search({ n: messages.length })) && 'Found.';`;

const SHAPES = [
  {
    name: 'One conversation of 200 turns, each with a 100 kB tool result',
    size: 200,
    make: (turns) => project(turns, { 'agent.mjs': SEARCHING }),
    commands: ['run', 'run --replay', 'show latest s0', 'runs export', 'compare'],
  },
  {
    name: '10,000 scenario files',
    size: 10_000,
    make: (count) =>
      project(2, Object.fromEntries(Array.from({ length: count }, (_, n) => [`scenarios/s${n}.yaml`, scenario(n)]))),
    commands: ['run', 'scenarios lint', 'show'],
  },
  {
    name: '1,000 stored runs',
    size: 1000,
    async make(count) {
      const folder = project(2);
      await timeCli(folder, ['run']);
      const runs = join(folder, '.sparring/runs');
      const [first] = readdirSync(runs);
      for (let n = 1; n < count; n++) cpSync(join(runs, first), join(runs, `2000${n}`), { recursive: true });
      return folder;
    },
    commands: ['runs list', 'run', 'compare'],
  },
];

async function timeAll(folder, commands) {
  const timings = [];
  for (const command of commands) timings.push(await timeCli(folder, command.split(' '), { codes: [0, 1] }));
  return timings;
}

export default async function sizes() {
  const rows = [];
  for (const { name, size, make, commands } of SHAPES) {
    const small = await timeAll(await make(size / 10), commands);
    const large = await timeAll(await make(size), commands);
    const growth = Math.max(...large.map((timing, index) => timing.seconds / small[index].seconds));
    const each = large.map((timing, index) => `\`${commands[index]}\` ${seconds(timing.seconds)}`);
    const peak = mebibytes(Math.max(...large.map((timing) => timing.mebibytes)));
    const measured = `${each.join(', ')}; at most ${peak}, and ${times(growth)} the time at a tenth`;
    rows.push({ workload: name, measured, target: 'at most 10× the time at a tenth', met: growth <= 10 });
  }
  return rows;
}
