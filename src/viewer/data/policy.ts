import type { LintReport } from '../../features/lint/index.ts';
import { type CoveredRule, listRuleIds } from '../../features/policy/index.ts';
import type { StoredRun } from '../../store/stored-run.ts';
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
  /** The ids of the rules that have no scenario and came after the last generation. */
  added: string[];
  /** What keeps the project from loading, so that the map may lack scenarios. */
  errors: string[];
}

export async function readPolicyMap(cache: RunCache): Promise<PolicyMap> {
  const { policy: rules, findings } = await askCli<LintReport>(cache, ['scenarios', 'lint']);
  const of = (wanted: string) => findings.filter(({ rule }) => rule === wanted);
  const named = new Set(of('new_rule').flatMap(({ message }) => listRuleIds(message.split(/[ .]/))));
  return {
    rules,
    outdated: of('changed_rule').map(({ scenario, message }) => ({ scenario, message })),
    added: [...named],
    errors: of('invalid').map(({ file, line, message }) =>
      [[file, line].filter(Boolean).join(':'), message].filter(Boolean).join(': '),
    ),
  };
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
