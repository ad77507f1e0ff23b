import type { ProjectCheck } from '../check/input.ts';
import { allowProblems, checkProblems, type ProjectFeatures, unfilledPlaceholders } from '../check/problems.ts';
import { DEFAULT_JUDGE_PROMPT } from '../judge/config.ts';
import { type JudgeDefinition, judgeVersion } from '../judge/judge.ts';
import { defaultId } from '../scenario/parse.ts';
import type { ScenarioProblem } from '../scenario/problems.ts';
import type { Scenario, Suite } from '../scenario/scenario.ts';
import { goalModelOf } from '../user/simulator.ts';
import { digest } from '../util/digest.ts';
import { suggest } from '../util/suggest.ts';
import type { ProblemList } from './problem-list.ts';
import type { Settings } from './schema.ts';

/** The fallback is always the default user's model, so that changing the user does not change the judge too. */
export function readJudge({ judge, system }: Settings): JudgeDefinition | undefined {
  const config = judge ?? goalModelOf(system.simulated_user);
  return config && { config, prompt: judge?.prompt ?? DEFAULT_JUDGE_PROMPT };
}

/** A project that judges nothing keeps one digest, even if the built-in prompt changes. */
export function judgesDigest(settings: Settings, suite: Suite): string {
  const { rubrics = [] } = settings;
  const isUsed = settings.judge || rubrics.length > 0 || suite.entries.some(({ scenario }) => scenario.expect.length);
  const judge = isUsed ? readJudge(settings) : undefined;
  return digest(judge ? [judgeVersion(judge), rubrics] : null);
}

export function readProjectChecks({ every_conversation = [] }: Settings): ProjectCheck[] {
  return every_conversation.map((check) => ({ ...check, id: check.id ?? defaultId(check) }));
}

/** Verdicts, labels and gates know a check by its id alone. */
export function checkSharedChecks(
  settings: Settings,
  features: ProjectFeatures | undefined,
  problemList: ProblemList,
): void {
  const ids = new Set<string>();
  const lists = { every_conversation: readProjectChecks(settings), rubrics: settings.rubrics ?? [] };
  for (const [key, list] of Object.entries(lists)) {
    for (const [index, { id }] of list.entries()) {
      if (ids.has(id)) problemList.add([key, index], `Another check or rubric has the id "${id}". Give each its own.`);
      ids.add(id);
    }
  }
  if (!features) return;
  const problems = lists.every_conversation.flatMap(({ checker }, index) =>
    checkProblems(checker, ['every_conversation', index, 'checker'], features),
  );
  for (const { path, message } of [...allowProblems(settings.allow, features), ...problems])
    problemList.add(path, message);
}

/** Finds the constraints that have the id of a project-wide check or rubric. */
export function idClashes(settings: Settings): (scenario: Scenario) => ScenarioProblem[] {
  const taken = new Set([...readProjectChecks(settings), ...(settings.rubrics ?? [])].map(({ id }) => id));
  return ({ constraints }) =>
    constraints.flatMap(({ id }, index) => {
      if (!taken.has(id)) return [];
      const message = `The project file has a check or rubric with the id "${id}". Give this one another id.`;
      return [{ path: ['constraints', index], message }];
    });
}

export function checkPlaceholders(settings: Settings, suite: Suite, problemList: ProblemList): void {
  const scenarios = suite.entries.map(({ scenario }) => scenario);
  for (const [index, { checker }] of readProjectChecks(settings).entries()) {
    for (const name of unfilledPlaceholders(checker, scenarios)) {
      const message = `No scenario has ${name}, so the check could never fail on it.`;
      problemList.add(['every_conversation', index, 'checker'], message);
    }
  }
}

/** A misspelt tag would silently switch a rubric off. */
export function checkRubricTags({ rubrics = [] }: Settings, suite: Suite, problemList: ProblemList): void {
  if (!rubrics.some(({ tags }) => tags)) return;
  const known = [...new Set(suite.entries.flatMap(({ scenario }) => scenario.tags))];
  for (const [index, { tags = [] }] of rubrics.entries()) {
    for (const tag of tags.filter((written) => !known.includes(written))) {
      problemList.add(['rubrics', index, 'tags'], `No scenario has the tag "${tag}". ${suggest(tag, known)}`);
    }
  }
}
