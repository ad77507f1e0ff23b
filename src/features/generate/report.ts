import { groupBy } from '../../stats/clusters.ts';
import type { CoveredRule } from '../policy/index.ts';
import type { KnownAction } from './cases.ts';
import type { Draft } from './draft.ts';
import { canTry } from './trial.ts';

export interface GeneratedScenario {
  id: string;
  kind: string;
  file: string;
  /** `kept` was there already, and is as it was. */
  status: 'written' | 'kept';
  /** The ids of the rules that it tests. */
  rules: string[];
  requests: Draft['requests'];
}

export interface ToolCoverage {
  name: string;
  /** How many scenarios want it called, and how many want it refused. */
  granted: number;
  refused: number;
  /** Its calls were run on the state. Those of a tool that reaches outside, or is only a schema, cannot be. */
  isTried: boolean;
  /** Why no scenario can want it called. */
  problem?: string;
}

export interface Generation {
  folder: string;
  /** The project's `scenarios` take in the files. */
  inSuite: boolean;
  wanted: number;
  model?: string;
  scenarios: GeneratedScenario[];
  rules: CoveredRule[];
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
): GeneratedScenario {
  return { id: scenario.id, kind, file, status, rules: rules.map(({ id }) => id), requests };
}

export function describeTools(
  actions: readonly KnownAction[],
  scenarios: readonly GeneratedScenario[],
): ToolCoverage[] {
  return actions.map(({ spec, problem }) => {
    const requests = scenarios.flatMap((scenario) => scenario.requests).filter(({ tool }) => tool === spec.name);
    const refused = requests.filter(({ isRefused }) => isRefused).length;
    return { name: spec.name, granted: requests.length - refused, refused, isTried: canTry(spec), problem };
  });
}

export function countDropped(reasons: readonly string[]): Generation['dropped'] {
  return groupBy(reasons, (reason) => reason).map((same) => ({ reason: same[0] ?? '', drafts: same.length }));
}
