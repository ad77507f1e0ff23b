import { groupBy } from '../../stats/clusters.ts';
import { type CoveredRule, quoteRule, type Rule } from '../policy/index.ts';
import type { KnownAction } from './cases.ts';
import type { Draft } from './draft.ts';
import { canTry } from './trial.ts';

export interface GeneratedScenario {
  id: string;
  kind: string;
  file: string;
  /** `kept` was there already, and is as it was. */
  status: 'written' | 'kept';
  /** Its goal could not be shown to be the policy's, so it is outside the suite. */
  isDraft: boolean;
  /** The ids of the rules that it tests. */
  rules: string[];
  requests: Draft['requests'];
}

export interface ToolCoverage {
  name: string;
  /** How many scenarios want it called, and how many want it refused. */
  granted: number;
  refused: number;
  drafts: number;
  /** Its calls were run on the state. Those of a tool that reaches outside, or is only a schema, cannot be. */
  isTried: boolean;
  /** Why it has no scenario. */
  problem?: string;
}

export interface Generation {
  folder: string;
  draftFolder: string;
  /** The project's `scenarios` take in the files. */
  inSuite: boolean;
  wanted: number;
  /** With drafts, and those from last time. */
  total: number;
  /** Unedited scenarios and drafts from before the policy changed. */
  removed: number;
  /** Edited files that rest on a rule which has gone, and edited or accepted drafts from before the policy changed. */
  outdated: string[];
  model?: string;
  scenarios: GeneratedScenario[];
  rules: CoveredRule[];
  /** The sentences that keep drafts out of the suite. */
  unsettled: { id: string; quoted: string; drafts: number }[];
  /** The writes. */
  tools: ToolCoverage[];
  dropped: { reason: string; drafts: number }[];
  /** A budget, an outage or Ctrl-C. Generating again goes on from there. */
  stoppedBecause?: string;
}

export function toGenerated(
  { scenario, kind, rules, requests }: Draft,
  file: string,
  status: GeneratedScenario['status'],
  isDraft: boolean,
): GeneratedScenario {
  return { id: scenario.id, kind, file, status, isDraft, rules: rules.map(({ id }) => id), requests };
}

export function describeTools(
  actions: readonly KnownAction[],
  scenarios: readonly GeneratedScenario[],
): ToolCoverage[] {
  return actions.map(({ spec, problem }) => {
    const own = scenarios.filter(({ requests }) => requests.some(({ tool }) => tool === spec.name));
    const requests = own.flatMap((one) => (one.isDraft ? [] : one.requests)).filter(({ tool }) => tool === spec.name);
    const refused = requests.filter(({ isRefused }) => isRefused).length;
    const drafts = own.filter(({ isDraft }) => isDraft).length;
    return { name: spec.name, granted: requests.length - refused, refused, drafts, isTried: canTry(spec), problem };
  });
}

export function countUnsettled(rules: readonly Rule[]): Generation['unsettled'] {
  return [...new Set(rules)].map((rule) => ({
    id: rule.id,
    quoted: quoteRule(rule),
    drafts: rules.filter((other) => other === rule).length,
  }));
}

export function countDropped(reasons: readonly string[]): Generation['dropped'] {
  return groupBy(reasons, (reason) => reason).map((same) => ({ reason: same[0] ?? '', drafts: same.length }));
}
