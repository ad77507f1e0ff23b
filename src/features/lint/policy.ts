import { shorten } from '../../redact/cut.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { type CoveredRule, listRuleIds, mapRules, readRules, readStoredPolicy } from '../policy/index.ts';
import { invalid, type LintFinding, type LintInput, type RatedProblem, warning } from './finding.ts';

interface PolicyCheck {
  /** Undefined for a project that has generated no scenarios. */
  rules?: CoveredRule[];
  findings: LintFinding[];
  problemsOf(scenario: Scenario): RatedProblem[];
}

/** Compares the policy with what it was when scenarios were generated from it. */
export function policyCheck({ root, entries }: LintInput): PolicyCheck {
  try {
    const stored = readStoredPolicy(root);
    if (!stored) return { findings: [], problemsOf: () => [] };
    const scenarios = entries.map(({ scenario }) => scenario);
    const all = readRules(stored.files, root);
    const rules = mapRules(all, scenarios);
    const current = new Set(all.map(({ id }) => id));
    const added = rules.filter(({ id, scenarios: own }) => own.length === 0 && !Object.hasOwn(stored.rules, id));
    return {
      rules,
      findings: added.map(({ id, text, file, line }) => {
        const message = `"${shorten(text)}" is new and has no scenario. Generate again, or tag one with ${id}.`;
        return { rule: 'new_rule', severity: 'warning', file, line, message };
      }),
      problemsOf: ({ tags }) =>
        listRuleIds(tags)
          .filter((tag) => !current.has(tag))
          .map((tag) => {
            const rule = stored.rules[tag] ? `"${shorten(String(stored.rules[tag]))}"` : tag;
            const message = `The policy no longer says ${rule}. Mend the scenario and its tag, or delete it and generate again.`;
            return warning('changed_rule', ['tags'], message);
          }),
    };
  } catch (error) {
    return { findings: invalid(error), problemsOf: () => [] };
  }
}
