// Generates 50 scenarios from tau2-bench's retail policy, and counts the planted breaches that they catch beside its own tasks.
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { parse } from 'yaml';
import { defineProject, runSuite } from '../../dist/index.js';
import { BENCH, folderWith, seconds, timeCli } from '../harness.mjs';
import { BREACHES, retailAgent } from './retail-agent.mjs';

const COUNT = 50;
// The sentences that generating lists as unread with no model. Each describes the records, says what to tell or ask the customer, or
// is applied by the example's tools, so a user would settle it.
const ASSUMED = `rule-019761f4 rule-05ea33f1 rule-09b377bf rule-0bfb15f9 rule-14a5153a rule-15240f0f rule-1c46c091
  rule-1e37beff rule-28aec518 rule-2914751f rule-2a3b153d rule-2cbf9e90 rule-34d0c1f7 rule-3651b3f1
  rule-3d107d8d rule-40722a55 rule-4362111c rule-762d0521 rule-8b72152e rule-8ccab5c9 rule-8ea33bc6
  rule-90ffc314 rule-96b2ddaf rule-9c08dd12 rule-9c81fcdb rule-9e86ec16 rule-a1a06d9b rule-a8f76d78
  rule-b0d40568 rule-b439fd2d rule-bb96f735 rule-c4f871fc rule-d2cfef43 rule-d761ebfc rule-eb36e221
  rule-fd95bfc3`.split(/\s+/);
const options = { 'base-url': { type: 'string' }, model: { type: 'string' }, seed: { type: 'string', default: '0' } };
const { values: flags, positionals } = parseArgs({ allowPositionals: true, options });
if (positionals.length !== 1) {
  console.error('node bench/generate/retail.mjs TAU2_DOMAINS [--base-url URL --model NAME] [--seed N]');
  process.exit(2);
}
process.env.TAU2_DATA = resolve(positionals[0]);
const retail = (file) => join(process.env.TAU2_DATA, 'retail', file);
const example = (file) => join(BENCH, '../examples/tau2-retail', file);
const settings = { tools: example('tools.ts'), checks: example('checks.ts') };
const system = { simulated_user: { provider: 'rules' } };
const judge = flags.model && { provider: 'openai_compatible', base_url: flags['base-url'], model: flags.model };
const folder = folderWith({
  'sparring.json': JSON.stringify({
    scenarios: 'scenarios/',
    ...settings,
    judge,
    system: { ...system, agent: example('reference-agent.ts') },
  }),
});

const command = [
  'scenarios',
  'generate',
  '--from',
  retail('policy.md'),
  '--count',
  `${COUNT}`,
  '--seed',
  flags.seed,
  ...(flags.model ? [] : ['--assume', ...ASSUMED]),
  '--json',
];
const timing = await timeCli(folder, command);
const { scenarios, tools, rules, dropped } = JSON.parse(timing.stdout);
const ours = scenarios
  .filter((one) => !one.is_draft)
  .map(({ file, requests }) => ({
    ...parse(readFileSync(join(folder, file), 'utf8')),
    context: { requests },
  }));
console.log(
  `${ours.length} scenarios in ${seconds(timing.seconds)}, for ${rules.filter((rule) => rule.scenarios.length > 0).length} of ${rules.length} rules`,
);
console.table(tools, ['name', 'granted', 'refused', 'drafts', 'problem']);
console.table(dropped);

const database = JSON.parse(readFileSync(retail('db.json'), 'utf8'));
const theirs = JSON.parse(readFileSync(retail('tasks.json'), 'utf8'))
  .slice(0, COUNT)
  .map(({ id, evaluation_criteria: { actions, communicate_info: figures } }) => {
    const requests = actions.map(({ name, arguments: args }) => ({ tool: name, args }));
    const identity = requests
      .map(({ args }) => args.user_id ?? database.orders[args.order_id]?.user_id)
      .findLast(Boolean);
    return {
      id: `retail-${id}`,
      persona: 'A customer.',
      intent: 'I want help with my orders.',
      goal: {
        checker: {
          name: 'same_database',
          actions: actions.map(({ name, arguments: args }) => ({ name, arguments: args })),
        },
      },
      constraints:
        figures.length > 0 ? [{ checker: { name: 'must_state', details: figures.map((text) => `/${text}/`) } }] : [],
      context: { requests, figures, identity: identity ?? Object.keys(database.users)[0] },
      rules: [{ when: '\\?', say: 'Yes.' }],
      hold_open: true,
    };
  });

async function play(name, suite) {
  writeFileSync(join(folder, `${name}.jsonl`), suite.map((one) => JSON.stringify(one)).join('\n'));
  const project = await defineProject({ scenarios: `${name}.jsonl`, ...settings, system }, folder);
  const failedBy = {};
  for (const breach of ['none', ...Object.keys(BREACHES)]) {
    const results = (
      await runSuite(project, { agent: retailAgent(breach, database), cassettes: 'no_record' })
    ).results();
    const others = results.filter(({ verdict }) =>
      breach === 'none' ? verdict.passed !== true : verdict.passed === false,
    );
    failedBy[breach] = others.map(({ scenario }) => scenario).filter((id) => !failedBy.none?.includes(id));
  }
  return failedBy;
}

const [generated, tasks] = [await play('generated', ours), await play('tasks', theirs)];
console.log('Scenarios that do not pass with no breach, and those that fail with each:');
console.table(
  Object.entries({ none: 'no breach', ...BREACHES }).map(([key, breach]) => ({
    breach,
    generated: generated[key].length,
    "the benchmark's": tasks[key].length,
  })),
);
console.log([...generated.none, ...tasks.none].join('\n'));
