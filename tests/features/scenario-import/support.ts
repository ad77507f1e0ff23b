import { join } from 'node:path';
import { importScenarios } from '../../../src/features/scenario-import/import-scenarios.ts';
import { loadSuite } from '../../../src/scenario/load.ts';
import { folderWith } from '../../support/folders.ts';

/** Imports the first of the files, and loads what was written, drafts too. */
export async function imported(files, options = {}) {
  const root = folderWith(files);
  const again = (more = {}) =>
    importScenarios(join(root, more.file ?? Object.keys(files)[0]), { project: root, ...options, ...more });
  const report = await again();
  const { entries } = await loadSuite(
    report.scenarios.flatMap(({ file }) => file ?? []),
    root,
  );
  const scenarios = report.scenarios.map(({ id }) => entries.find(({ scenario }) => scenario.id === id)?.scenario);
  const verdicts = report.scenarios.map(({ idleFailsBy, gaps }) => idleFailsBy ?? gaps.join(' '));
  return { root, report, scenarios, verdicts, again };
}

export const SHOP = {
  'sparring.yaml': {
    scenarios: 'scenarios/',
    tools: 'tools.mjs',
    system: { agent: 'agent.mjs', simulated_user: { provider: 'rules' } },
  },
  'scenarios/.keep': '',
  'tools.mjs': `export const state = { orders: { A1: 'open', B2: 'shipped', C3: 'open' } };
export default {
  get_order: { apply: (state, { id }) => ({ is: state.orders[id] }) },
  cancel: { apply(state, { id }) {
    if (state.orders[id] !== 'open') return { error: 'It has shipped' };
    state.orders[id] = 'gone';
    return { id };
  } },
};`,
  'agent.mjs': `export default async ({ tools, options }) => {
  for (const [name, args] of options.calls ?? []) await tools[name](args);
  return { text: options.says ?? 'Sorry.', end: true };
};`,
};

export function tau2Task(id, criteria, more = {}) {
  const instructions = {
    domain: 'shop',
    reason_for_call: 'Cancel an order.',
    known_info: 'You are Ida.',
    task_instructions: '.',
  };
  return { id, user_scenario: { persona: null, instructions }, evaluation_criteria: criteria, ...more };
}

export const action = (name, args, more = {}) => ({ action_id: name, name, arguments: args, ...more });
