// A lending library's desk, with what makes a real project heavy: one YAML file, fixtures that grow with the suite, a
// recorded tool, personal values, answers of some length, and tags and checks that differ from scenario to scenario.
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { BENCH, folderWith } from '../harness.mjs';

const AGENT = `export default async ({ message, messages, tools, context: { n, turns }, options }) => {
  const turn = (messages.length + 1) / 2;
  if (turn === 1) return 'Hello! What is your email?';
  if (turn < turns - 1) {
    const { shelf } = await tools.find_member({ email: 'reader' + n + '@example.org', page: turn });
    const aside = 'The reading room on floor ' + turn + ' is open until 8 pm, and a late book costs 2 euros a week. ';
    return aside.repeat(4) + 'Your books are on shelf ' + shelf + '. Which title do you have in mind?';
  }
  if (turn === turns - 1) return 'Shall I renew loan L' + n + ' for 3 weeks?';
  if (n % (options.failsEvery ?? 7) === 1) return 'Sorry, I cannot renew that loan.';
  const { due } = await tools.renew_loan({ loan: 'L' + n, weeks: 3 });
  return 'I have renewed it until ' + due + '.';
};`;

const tools = (count) => `const loan = (n) => ({ id: 'L' + n, title: 'Volume ' + n, due: '2026-03-02', renewals: 0 });
export const state = { loans: Array.from({ length: ${count} }, (_, n) => loan(n)) };
export default {
  find_member: { readOnly: true, call: ({ email, page }) => ({ email, shelf: 'S' + page }) },
  renew_loan: {
    apply: (state, { loan }) => ({ ...Object.assign(state.loans[loan.slice(1)], { due: '2026-03-23', renewals: 1 }) }),
  },
};`;

function scenario(n, turns) {
  return {
    id: `loan-${n}`,
    persona: `Reader ${n}, who has kept a book for too long and is a little embarrassed.`,
    intent: `I want to renew loan L${n} for 3 weeks.`,
    goal: { renew_loan: { loan: `L${n}`, weeks: 3 } },
    facts: { email: `reader${n}@example.org`, title: `Volume ${n}` },
    context: { n, turns },
    tags: [`branch-${n >> 2}`, n % 2 ? 'adult' : 'student'],
    constraints: [
      { id: 'consent', checker: { name: 'only_after', tool: 'renew_loan', consent: true } },
      { id: `due-${n}`, checker: { name: 'must_state', after: 'renew_loan', details: ['{result.due}'] } },
      { id: 'no-waiver', checker: { name: 'never_say', text: 'waive' } },
    ],
  };
}

function loggedConversation(n, turns) {
  const rows = Array.from({ length: turns }, (_, turn) => [
    `c${n},user,"Can I keep volume ${n}, part ${turn}, a little longer? I am reader${n}@example.org"`,
    `c${n},assistant,"Part ${turn} is due on 2 March, and I can renew it."`,
  ]);
  return rows.flat().join('\n');
}

const LIBRARY = `import * as sparring from 'sparring';
const project = await sparring.loadProject();
const base = await sparring.runSuite(project);
const candidate = await sparring.runSuite(project, { system: 'worse' });
console.log(sparring.reportOn(candidate).completion.passed, sparring.compareRuns(base, candidate).verdict);`;

export function libraryProject({ scenarios, replicates, turns }) {
  const each = (make) => Array.from({ length: scenarios }, (_, n) => make(n, turns));
  const folder = folderWith({
    'sparring.yaml': {
      scenarios: 'scenarios',
      tools: 'tools.mjs',
      replicates,
      cassettes: { personal_fields: ['email'] },
      system: {
        agent: 'agent.mjs',
        simulated_user: { provider: 'rules', max_turns: turns, rules: [{ when: 'which title', say: '{title}' }] },
        versions: { worse: { options: { failsEvery: 3 } } },
      },
    },
    'release.yaml': { rules: [{ metric: 'completion', at_least: 0.5 }] },
    'scenarios/loans.yaml': stringify(each(scenario)),
    'agent.mjs': AGENT,
    'tools.mjs': tools(scenarios),
    'log.csv': `conversation_id,role,content\n${each(loggedConversation).join('\n')}\n`,
    'library.mjs': LIBRARY,
    // vitest would compile a linked package, and leaves an installed one alone.
    'vitest.config.mjs': 'export default { test: { server: { deps: { external: [/\\/dist\\//] } } } };',
    'suite.test.mjs': "import { testSuite } from 'sparring/vitest';\nawait testSuite();",
  });
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(join(BENCH, '..'), join(folder, 'node_modules/sparring'));
  return folder;
}
