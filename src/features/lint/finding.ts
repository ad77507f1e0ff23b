import type { CheckConfig } from '../../check/input.ts';
import type { ScenarioProblem } from '../../scenario/problems.ts';
import type { SuiteEntry } from '../../scenario/scenario.ts';
import type { Tools } from '../../tools/tool.ts';
import { InputError, type Problem } from '../../util/errors.ts';

type LintRule =
  | 'invalid'
  | 'unknown_tool'
  | 'unknown_argument'
  | 'generated_opening'
  | 'relative_date'
  | 'undecidable_goal'
  | 'duplicate'
  | 'new_rule'
  | 'changed_rule'
  | 'unreached_line'
  | 'stale_recordings'
  | 'unused_recordings';

interface Rated {
  rule: LintRule;
  /** An error makes a run's result wrong or impossible. A warning makes it weaker. */
  severity: 'error' | 'warning';
}

export interface LintFinding extends Rated, Problem {
  scenario?: string;
}

/** A problem at a path into one scenario. It becomes a finding once its file and line are known. */
export type RatedProblem = Rated & ScenarioProblem;

/** As much of a project as the checks of its scenarios need. A project that does not load can still supply it. */
export interface LintInput {
  root: string;
  entries: readonly Pick<SuiteEntry, 'scenario' | 'digest' | 'file'>[];
  /** Undefined when the tools module did not load. */
  tools: Tools | undefined;
  checkers: CheckConfig['checkers'];
  hasClock: boolean;
  /** The digest of the tools and hooks, if they loaded. */
  fixtures?: string;
}

export function warning(rule: LintRule, path: ScenarioProblem['path'], message: string): RatedProblem {
  return { rule, severity: 'warning', path, message };
}

/** What a loader refused, as findings. Anything else that was thrown is rethrown. */
export function invalid(error: unknown): LintFinding[] {
  if (!(error instanceof InputError)) throw error;
  return error.problems.map((problem) => ({ rule: 'invalid', severity: 'error', ...problem }));
}

/** For a step whose problems have been reported already, or only mean that there is nothing to tell. */
export async function unlessInvalid<T>(step: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await step();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
