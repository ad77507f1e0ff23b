import { join } from 'node:path';
import { CassetteCache } from '../../cassette/cache.ts';
import { fileStore } from '../../cassette/store.ts';
import { UsageTracker } from '../../cassette/usage-tracker.ts';
import { STORE_FOLDER } from '../../config/project-file.ts';
import { recorderAfter } from '../../engine/run-job.ts';
import { createJudge } from '../../judge/judge.ts';
import { type Review, reviewUser } from '../../judge/review.ts';
import { modelProblems } from '../../model/config.ts';
import { readJudge } from '../../project/judging.ts';
import type { Project } from '../../project/project.ts';
import { withinLimits } from '../../run/budget/budget.ts';
import type { RunOptions } from '../../run/options.ts';
import { chargeTo } from '../../run/rescore.ts';
import { describeBrief } from '../../run/scoring/user-review.ts';
import { passedOf, type Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { inProject } from '../../util/project-scope.ts';

const CONCURRENCY = 8;

export type ReviewedConversation = Pick<Result, 'scenario' | 'replicate'> & { passed: boolean | null } & Review;

export interface RunReview {
  runId: string;
  judge: string;
  conversations: ReviewedConversation[];
}

export type ReviewOptions = Pick<
  RunOptions,
  'budget' | 'maxCalls' | 'maxCost' | 'concurrency' | 'signal' | 'onWarning'
>;

/** Has the judge look for errors of the simulated user in a stored run, such as a benchmark's. It changes no verdict. */
export function reviewRun(project: Project, run: StoredRun, options: ReviewOptions = {}): Promise<RunReview> {
  return inProject(project.root, () => review(project, run, withinLimits(options)));
}

async function review(project: Project, run: StoredRun, options: ReviewOptions): Promise<RunReview> {
  const { root, settings, document } = project;
  const { budget, concurrency = CONCURRENCY, onWarning } = options;
  const definition = readJudge(settings);
  if (!definition) throw new InputError('A review takes a model. Add judge: { provider, model } to the project file.');
  const problems = modelProblems(definition.config, process.env);
  if (problems.length > 0) throw new InputError(problems);
  const scenarios = run.scenarios();
  if (scenarios.size === 0)
    throw new InputError(`Run ${run.id} has no scenarios, so its users had no brief to keep to.`);
  const judge = createJudge(definition, { root, onWarning });
  const { model } = judge.config;
  budget?.requirePrices([model], settings.prices, document);
  const middleware = budget ? [chargeTo(budget, { ...run.manifest, judge: { model }, prices: settings.prices })] : [];
  const results = run.results().filter(({ scenario }) => scenarios.has(scenario));
  // A judge quotes the conversations, which may not be the project's to commit.
  const store = fileStore(join(root, STORE_FOLDER, 'cassettes'));
  const cache = new CassetteCache(
    results.map(({ scenario }) => scenario),
    { store, mode: 'auto' },
  );
  const failure = new AbortController();
  const signal = AbortSignal.any([failure.signal, ...(options.signal ? [options.signal] : [])]);
  const conversations: ReviewedConversation[] = [];

  const queue = results.entries();
  async function work(): Promise<void> {
    for (const [index, result] of queue) {
      const scenario = run.publishableScenario(result.scenario);
      if (!scenario || signal.aborted) continue;
      // Masked, because the judge's reasons quote it and are printed.
      const record = run.publishable(result);
      const found = await cache.use(scenario.id, (cassette) => {
        const recorder = recorderAfter(
          record,
          scenario,
          { project, middleware },
          { cassette, usageTracker: new UsageTracker(), signal },
        );
        const asked = { brief: describeBrief(scenario, record), events: record.events, needsProof: true };
        return reviewUser(judge, { ...asked, recorder, retryUndecided: true, signal });
      });
      conversations[index] = {
        scenario: result.scenario,
        replicate: result.replicate,
        passed: passedOf(result),
        ...found,
      };
    }
  }
  await Promise.all(Array.from({ length: concurrency }, () => work().catch((error: unknown) => failure.abort(error))));
  cache.close();
  signal.throwIfAborted();
  return { runId: run.id, judge: model, conversations };
}
