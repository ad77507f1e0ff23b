import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Papa from 'papaparse';
import { changeLabels } from '../../../src/features/labels/change-labels.ts';
import { labelKey } from '../../../src/features/labels/store.ts';
import { blankScenario } from '../../../src/run/scoring/logs.ts';
import { RunWriter } from '../../../src/store/run-writer.ts';

export const REALISM = 'simulated_user_realistic';

/**
 * Stores a made-up run of scenarios s0, s1, …. `outcome(index, replicate)` gives true, false, null for unscored,
 * undefined for never played, or `{ passed, ending, checks, goal }`. Other options go into the manifest.
 */
export function storeRun(root, size, outcome, options = {}) {
  const { basis = 'code', say = 'Done.', scenario = () => ({}), user = 'u1', agent = 'a1', ...rest } = options;
  const { replicates = 1, status, instrument, ...manifest } = rest;
  const entries = Array.from({ length: size }, (_, index) => ({
    scenario: { ...blankScenario(`s${index}`), persona: 'A nurse.', goal: 'Get a refund.', ...scenario(index) },
    digest: `d${index}`,
    file: 'scenarios.yaml',
  }));
  const run = {
    suite_digest: 'suite',
    suite_size: size,
    planned: size * replicates,
    replicates,
    system: { name: 'desk', adapter: 'agent', digest: agent, sees_tools: true, sets_clock: true },
    simulated_user: { name: 'default', provider: 'rules', version: user },
    instrument: { simulated_user: user, checks: 'c1', judges: 'j1', fixtures: 'f1', clock: 'real', ...instrument },
    ...manifest,
  };
  const writer = RunWriter.create(root, run, entries);
  for (let index = 0; index < size; index++) {
    for (let replicate = 0; replicate < replicates; replicate++) {
      const given = outcome(index, replicate);
      if (given === undefined) continue;
      const { passed, checks = [], goal, ...own } = typeof given === 'object' && given ? given : { passed: given };
      const { ending = passed === null ? 'infrastructure_error' : passed ? 'goal_reached' : 'turn_limit' } = own;
      const events = [
        { type: 'user', turn: 1, text: `refund order ${index}`, source: 'generated', leaving: true },
        { type: 'agent', turn: 1, text: say },
        { type: 'goal_check', turn: 1, met: passed, reason: 'THE VERDICT' },
      ];
      const verdict = { passed, goal: { outcome: passed ? 'pass' : 'fail', basis, ...goal }, checks };
      writer.add({ scenario: `s${index}`, replicate, id: `${Math.random()}`, events, ending }, { verdict });
    }
  }
  return writer.finish({ status });
}

/** Stores made-up labels. `answer(item, index)` gives true, false, or undefined to skip the item. */
export function rate(root, sample, answer = () => true, rater = 'made-up') {
  changeLabels(root, (labels) => {
    for (const [index, item] of sample.items.entries()) {
      const label = { rater, id: item.id, passed: answer(item, index) };
      if (label.passed !== undefined) labels.set(labelKey(label), label);
    }
  });
}

export function rowsOf(file) {
  return Papa.parse(readFileSync(file, 'utf8'), { header: true, skipEmptyLines: true }).data;
}

/** Saves a copy of a sheet with the cells that `cells(row, index)` gives. */
export function fillIn(root, from, to, cells) {
  const rows = rowsOf(join(root, from)).map((row, index) => ({ ...row, ...cells(row, index) }));
  writeFileSync(join(root, to), Papa.unparse(rows));
  return join(root, to);
}
