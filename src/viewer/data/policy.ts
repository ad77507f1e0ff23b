import type { LintReport } from '../../features/lint/index.ts';
import { type CoveredRule, listRuleIds, mapRules, readRules, readStoredPolicy } from '../../features/policy/index.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { askCli } from './ask-cli.ts';
import { readCatalogue } from './catalogue.ts';
import type { RunCache } from './run-cache.ts';
import type { ScenarioTally } from './search.ts';

/** The project's policy as it is now, from `sparring scenarios lint`. */
export interface PolicyMap {
  /** Absent when no scenarios were generated from a policy, or it cannot be read. */
  rules?: CoveredRule[];
  /** Scenarios that were written for a rule which the policy no longer has. */
  outdated: { scenario?: string; message: string }[];
  /** The ids of the rules that came after the last generation. */
  added: string[];
  /** What keeps the project from loading, so that the map may lack scenarios. */
  errors: string[];
}

export async function readPolicyMap(cache: RunCache): Promise<PolicyMap> {
  const { policy: rules, findings } = await askCli<LintReport>(cache, ['scenarios', 'lint']);
  const of = (wanted: string) => findings.filter(({ rule }) => rule === wanted);
  return {
    rules,
    outdated: of('changed_rule').map(({ scenario, message }) => ({ scenario, message })),
    added: findAddedRules(rules ?? [], cache.root),
    errors: of('invalid').map(({ file, line, message }) =>
      [[file, line].filter(Boolean).join(':'), message].filter(Boolean).join(': '),
    ),
  };
}

function findAddedRules(rules: readonly CoveredRule[], root: string): string[] {
  const known = (rules.length > 0 && readStoredPolicy(root)?.rules) || {};
  return rules.flatMap(({ id }) => (Object.hasOwn(known, id) ? [] : id));
}

/** The policy with the run's own scenarios, which needs no project loaded. Null where the policy cannot be read. */
export function previewPolicyMap(run: StoredRun): PolicyMap | null {
  try {
    const rules = readRules(readStoredPolicy(run.root)?.files ?? [], run.root);
    const scenarios = [...run.scenarios().values()].map(({ scenario }) => scenario);
    return rules.length > 0 ? { rules: mapRules(rules, scenarios), outdated: [], added: [], errors: [] } : null;
  } catch (error) {
    if (error instanceof InputError) return null;
    throw error;
  }
}

export interface RuleResult {
  rule: string;
  scenario: string;
  tally: ScenarioTally;
}

/** By the tags that the scenarios had in the run, so that a result is never credited to a rule that came later. */
export function readRuleResults(cache: RunCache, run: StoredRun): RuleResult[] {
  const scenarios = new Map(readCatalogue(cache, run).rows.map((row) => [row.scenario, row]));
  return [...scenarios.values()].flatMap(({ scenario, tags, tally }) =>
    listRuleIds(tags)
      .filter((rule) => tags.includes(rule))
      .map((rule) => ({ rule, scenario, tally })),
  );
}
