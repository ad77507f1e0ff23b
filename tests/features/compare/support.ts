import { loadProject } from '../../../src/project/load.ts';
import { RunWriter } from '../../../src/store/run-writer.ts';
import { folderWith } from '../../support/folders.ts';

const EMPTY = {
  persona: 'A',
  goal: {},
  facts: {},
  tags: [],
  expect: [],
  constraints: [],
  interruptions: [],
  rules: [],
};

export const INSTRUMENT = { simulated_user: 'u', checks: 'c', judges: 'j', fixtures: 'f', clock: 'real' };

/**
 * Stores a run from a word per scenario and a letter per replicate: P passed, F failed, U unanswered, ? unscored, - never held.
 * `scenario(index)` adds to a scenario, and may give its `digest`.
 */
export function storeRun(root, outcomes, { scenario = () => ({}), result = () => ({}), status, ...manifest } = {}) {
  const words = outcomes.trim().split(/\s+/);
  const entries = words.map((_, index) => {
    const { digest = `d${index}`, ...own } = scenario(index);
    return { digest, scenario: { id: `s${index}`, ...EMPTY, ...own } };
  });
  const replicates = words[0].length;
  const writer = RunWriter.create(
    root,
    {
      suite_digest: 'suite',
      suite_size: words.length,
      planned: words.length * replicates,
      replicates,
      system: { name: 'desk', adapter: 'agent', digest: 'v1', sees_tools: true, sets_clock: true },
      instrument: INSTRUMENT,
      ...manifest,
    },
    entries,
  );
  for (const [index, word] of words.entries()) {
    for (const [replicate, letter] of [...word].entries()) {
      if (letter === '-') continue;
      const passed = letter === '?' ? null : letter === 'P';
      const events = [
        { type: 'user', turn: 1, text: 'hello', source: 'rule' },
        { type: 'agent', turn: 1, text: 'hi' },
        { type: 'user', turn: 2, text: 'book it', source: 'rule' },
        { type: 'agent', turn: 2, text: passed ? 'booked' : 'no' },
      ];
      const ending = { P: 'goal_reached', F: 'stalled', U: 'unanswered', '?': 'infrastructure_error' }[letter];
      const { checks = [], ...extra } = result(index);
      const verdict = { passed, goal: { outcome: passed ? 'pass' : 'fail', basis: 'code' }, checks };
      writer.add({ scenario: entries[index].scenario.id, replicate, id: 'c', events, ending }, { verdict, ...extra });
    }
  }
  return writer.finish({ status });
}

/** `times('P', 2, 'F', 1)` is "P P F ". */
export function times(word, count, ...rest) {
  return `${word} `.repeat(count) + (rest.length > 0 ? times(...rest) : '');
}

/**
 * A project of one-turn scenarios `s<n>`, each of which passes when the agent calls its tool.
 * `agentOf(passes)` makes such an agent, and counts its conversations by scenario in `held`.
 */
export function deskFiles(count, simulated_user = { provider: 'rules' }) {
  const scenarios = Array.from({ length: count }, (_, n) => ({
    id: `s${n}`,
    persona: `Customer ${n}`,
    goal: { finish: {} },
    context: { n },
  }));
  return {
    'sparring.yaml': {
      scenarios: 'suite.json',
      tools: './tools.mjs',
      system: {
        name: 'desk',
        agent: './agent.mjs',
        versions: { broken: { options: { broken: 8 } } },
        simulated_user: { max_turns: 1, ...simulated_user },
      },
    },
    'suite.json': scenarios,
    'tools.mjs': 'export default { finish: { apply: () => ({ ok: true }) } };',
    'agent.mjs': `export default async ({ tools, context, options }) => {
      if (context.n >= (options.broken ?? Number(process.env.BROKEN ?? 0))) await tools.finish({});
      return 'Done.';
    };`,
  };
}

export async function deskProject(count, simulatedUser, files = {}) {
  return loadProject(folderWith({ ...deskFiles(count, simulatedUser), ...files }));
}

export function agentOf(passes) {
  const held = [];
  const agent = async ({ tools, context: { n } }) => {
    held[n] = (held[n] ?? 0) + 1;
    if (await passes(n, held[n])) await tools.finish({});
    return 'Done.';
  };
  return { agent, held, total: () => held.reduce((sum, count) => sum + count, 0) };
}
