import { buildCriteria } from '../../judge/criteria.ts';
import { goalProbe } from '../../judge/goal-question.ts';
import { criteriaProbe } from '../../judge/judge.ts';
import { questionProbe } from '../../judge/narrow-question.ts';
import { type Probe, type ProbeResult, Prober } from '../../judge/probe.ts';
import { QUESTION_CASES } from '../../judge/question-cases.ts';
import { REVIEW_PROBE } from '../../judge/review.ts';
import { type ModelConfig, modelIdentity, modelProblems } from '../../model/config.ts';
import { createModel } from '../../model/create-model.ts';
import { readJudge } from '../../project/judging.ts';
import type { Project } from '../../project/project.ts';
import { withinLimits } from '../../run/budget/budget.ts';
import type { RunOptions } from '../../run/options.ts';
import { isFreeForm } from '../../run/scoring/user-review.ts';
import { goalModelOf } from '../../user/simulator.ts';
import { digest } from '../../util/digest.ts';
import { InputError } from '../../util/errors.ts';
import { inProject } from '../../util/project-scope.ts';
import { userProbe } from './user-probe.ts';

export interface ModelProbe extends ProbeResult {
  model: string;
  /** `probe: false`: its verdicts count whatever the result. */
  waived: boolean;
}

export interface ProbeOptions extends Pick<RunOptions, 'budget' | 'maxCalls' | 'maxCost' | 'signal' | 'onWarning'> {
  onResult?(result: ModelProbe): void;
}

/** Puts questions with known answers to each of the project's models, for each role that it has. Later runs go by the results. */
export function probeModels(project: Project, options: ProbeOptions = {}): Promise<ModelProbe[]> {
  return inProject(project.root, async () => {
    const { budget, signal, onWarning, onResult } = withinLimits(options);
    const planned = listProbes(project);
    const problems = [...new Set(planned.map(([config]) => config))].flatMap((config) =>
      modelProblems(config, process.env),
    );
    if (problems.length > 0) throw new InputError(problems);
    const results: ModelProbe[] = [];
    for (const [config, probe] of planned) {
      const plain = createModel(config, { root: project.root, onWarning });
      const model = budget?.wrapModel(plain, config.model, project.settings.prices) ?? plain;
      const found = await new Prober(config, project.root).run(probe, model, signal);
      const result = { model: config.model, ...found, waived: config.probe === false };
      results.push(result);
      onResult?.(result);
    }
    return results;
  });
}

/** A model that only stands in as the judge is probed for what the suite would ask of it. */
function listProbes({ users, settings, suite, rules }: Project): [ModelConfig, Probe<never>][] {
  const probes = new Map<string, [ModelConfig, Probe<never>]>();
  const add = <Case>(config: ModelConfig | undefined, probe: Probe<Case>): void => {
    const key = config && digest([modelIdentity(config), config.base_url, probe.role, probe.prompt]);
    if (config && key) probes.set(key, [config, probe as Probe<never>]);
  };
  for (const { config, prompts } of users) {
    if (config.provider !== 'rules') add(config, userProbe(prompts));
    add(goalModelOf(config), goalProbe({ prompt: prompts.goal_check }));
  }
  const judge = readJudge(settings);
  const scenarios = suite.entries.map(({ scenario }) => scenario);
  const isNamed = settings.judge !== undefined;
  const hasCriteria = scenarios.some((scenario) => buildCriteria(scenario, settings.rubrics ?? []).length > 0);
  const hasChecks =
    rules.everyConversation?.length || scenarios.some(({ constraints }) => constraints.some(({ checker }) => checker));
  const hasModelUser = users.some(({ config }) => config.provider !== 'rules');
  if (judge && (isNamed || hasCriteria)) add(judge.config, criteriaProbe(judge));
  if (isNamed || (hasModelUser && scenarios.some(isFreeForm))) add(judge?.config, REVIEW_PROBE);
  if (isNamed || hasChecks) for (const form of QUESTION_CASES.keys()) add(judge?.config, questionProbe(form));
  return [...probes.values()];
}
