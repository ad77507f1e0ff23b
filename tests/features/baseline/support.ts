import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { gateRun, loadProject, openBase, runAgainst, runSuite, saveBaseline } from '../../../src/index.ts';
import * as scoring from '../../../src/run/scoring/scorer.ts';
import { folderWith, writeFiles } from '../../support/folders.ts';

export const PRIVACY = { id: 'privacy', checker: { name: 'never_call', tool: 'leak' } };

export const scenarios = (count, fields = () => ({})) =>
  Array.from({ length: count }, (_, n) => ({
    id: `s${n}`,
    persona: `Customer ${n}`,
    opening_utterance: 'hi',
    max_turns: 1,
    goal: { book: {} },
    context: { n },
    ...fields(n),
  }));

/** `callsOf(n, attempt)` names the tools that scenario n's conversation calls. */
export function agentCalling(callsOf) {
  const attempts = [];
  return ({ context: { n } }) => {
    attempts[n] = (attempts[n] ?? 0) + 1;
    return { text: 'Done.', toolCalls: callsOf(n, attempts[n]).map((name) => ({ name, args: {} })) };
  };
}

export const failing = (fails) => agentCalling((n) => (fails(n) ? [] : ['book']));
export const sound = () => failing(() => false);

export const projectFiles = (suite, settings) => ({
  'sparring.yaml': {
    scenarios: 'suite.json',
    system: { name: 'desk', agent: './agent.mjs', simulated_user: { provider: 'rules' } },
    ...settings,
  },
  'suite.json': suite,
  'agent.mjs': 'export default () => ({ text: "Done.", toolCalls: [{ name: "book", args: {} }] });',
});

export function desk(suite, settings) {
  const root = folderWith(projectFiles(suite, settings));
  const file = join(root, 'base.json');
  const run = async (agent, options) => runSuite(await loadProject(root), { agent, ...options });
  return {
    root,
    file,
    run,
    read: (name) => readFileSync(join(root, name), 'utf8'),
    edit: (edited) => writeFiles(root, { 'suite.json': edited }),
    save: async (agent, options) =>
      saveBaseline(await loadProject(root), await run(agent, options), { agent, file, ...options }),
    against: async (agent, options) => runAgainst(await loadProject(root), openBase(file, root), { agent, ...options }),
    gate: (stored, rules, baseline) =>
      gateRun(stored, { release: { require_validated_evaluators: false, rules }, baseline }),
  };
}

const { createScorer } = scoring;

/** Wraps the scoring of the runs that the test makes from now on. */
export function wrapScoring(wrap) {
  const spy = vi.spyOn(scoring, 'createScorer').mockImplementation((...args) => {
    const scorer = createScorer(...args);
    return { ...scorer, score: wrap(scorer.score) };
  });
  onTestFinished(() => spy.mockRestore());
}
