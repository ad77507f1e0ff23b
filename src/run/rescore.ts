import { join } from 'node:path';
import { CassetteCache } from '../cassette/cache.ts';
import { fileStore } from '../cassette/store.ts';
import { UsageTracker } from '../cassette/usage-tracker.ts';
import { STORE_FOLDER } from '../config/project-file.ts';
import type { MiddlewareFactory } from '../engine/middleware.ts';
import { recorderAfter } from '../engine/run-job.ts';
import { readJudge } from '../project/judging.ts';
import { choose, type Project } from '../project/project.ts';
import { isCutShort, isUnscoredEnding } from '../record/ending.ts';
import { errorFields } from '../record/record.ts';
import { mergeReported } from '../record/reported-models.ts';
import type { Verdict } from '../record/verdict.ts';
import { suiteDigest } from '../scenario/load.ts';
import type { Scenario, SuiteEntry } from '../scenario/scenario.ts';
import { buildScript } from '../scenario/script.ts';
import type { Result } from '../store/result.ts';
import { RunWriter } from '../store/run-writer.ts';
import { changedParts, type Sources } from '../store/sources.ts';
import type { StoredRun } from '../store/stored-run.ts';
import { createSimulator, type Simulator } from '../user/simulator.ts';
import { digest } from '../util/digest.ts';
import { InputError } from '../util/errors.ts';
import { inProject } from '../util/project-scope.ts';
import { counted } from '../util/text.ts';
import { type Budget, withinLimits } from './budget/budget.ts';
import { type Pricing, priceOf } from './budget/prices.ts';
import type { RunOptions } from './options.ts';
import { blankScenario, canScoreLogs, verdictOnLog } from './scoring/logs.ts';
import { createScorer } from './scoring/scorer.ts';
import { currentSources } from './sources/sources.ts';

const CONCURRENCY = 16;

export type RescoreOptions = Pick<
  RunOptions,
  'cassettes' | 'concurrency' | 'onWarning' | 'budget' | 'maxCalls' | 'maxCost'
>;

/** Scores stored conversations by the project's goals, checks and rubrics as they are now, into a new run. */
export async function rescore(project: Project, run: StoredRun, options: RescoreOptions = {}): Promise<StoredRun> {
  return inProject(project.root, () => rescoreRun(project, run, withinLimits(options)));
}

async function rescoreRun(project: Project, run: StoredRun, options: RescoreOptions): Promise<StoredRun> {
  const { cassettes: mode = 'auto', concurrency = CONCURRENCY, budget, onWarning = () => {} } = options;
  const { id, created: _created, status, finished: _finished, totals: _totals, ...manifest } = run.manifest;
  const entries = currentEntries(project, run, onWarning);
  const isLog = entries.size === 0;
  if (isLog && !canScoreLogs(project)) {
    const advice = 'Add every_conversation checks, or rubrics without tags, to the project file.';
    throw new InputError(`${id} has no scenarios, and there is nothing else to score it by. ${advice}`);
  }
  const user =
    project.users.find(({ name }) => name === manifest.simulated_user?.name) ?? choose(project.users, 'user');
  const scored = isLog ? [{ scenario: blankScenario(id) }] : [...entries.values()];
  const simulator = createSimulator(user, { root: project.root, onWarning });
  const scorer = createScorer(project, simulator, { mode, entries: scored, onWarning });
  const pricing = { ...manifest, ...readScoringModels(project, simulator), prices: project.settings.prices };
  const middleware = budget ? [chargeTo(budget, pricing)] : [];
  if (mode !== 'replay') {
    const hasProse = scored.some(({ scenario }) => typeof scenario.goal === 'string');
    const models = [scorer.judge?.model, hasProse && pricing.goal_check?.model];
    budget?.requirePrices(
      models.flatMap((model) => model || []),
      pricing.prices,
      project.document,
    );
  }
  const isWholeSuite = !isLog && entries.size === manifest.suite_size;
  const { checks } = project.instrument;
  // The stored user's version names its own goal check. Goals that another one reads must not pair with those.
  const readsGoalsAnew =
    simulator.version !== manifest.instrument.simulated_user &&
    [...entries.values()].some(({ scenario }) => typeof scenario.goal === 'string');
  const judges = readsGoalsAnew
    ? digest([project.instrument.judges, simulator.goalJudge?.version])
    : project.instrument.judges;
  const sources = (): Sources => ({ ...manifest.sources, checks: currentSources(project).checks });
  const writer = RunWriter.create(
    project.root,
    {
      ...manifest,
      suite_digest: isWholeSuite ? suiteDigest([...entries.values()]) : manifest.suite_digest,
      instrument: { ...manifest.instrument, checks, judges },
      sources: sources(),
      judge: scorer.judge,
      prices: pricing.prices ? { ...manifest.prices, ...pricing.prices } : manifest.prices,
      personal_fields: [...new Set([...(manifest.personal_fields ?? []), ...project.masks.personalFields])],
      rescored_from: id,
    },
    entries.values(),
    run.initialState(),
  );
  // A resumed run stores a whole conversation again when only its verdict was missing, and that is no earlier attempt.
  const replaced = run.replacedResults().filter(({ ending }) => isUnscoredEnding(ending));
  const cache = new CassetteCache(
    [...replaced, ...run.results()].map(({ scenario }) => scenario),
    // A judge quotes the conversation, and real people's words stay out of committed files.
    { store: fileStore(isLog ? join(project.root, STORE_FOLDER, 'cassettes') : project.cassetteFolder), mode },
  );
  // Once a model is known to be down, the remaining conversations do not each wait for it.
  const outage = new AbortController();

  async function scoreAgain(result: Result): Promise<void> {
    const scenario = isLog ? blankScenario(result.scenario) : entries.get(result.scenario)?.scenario;
    const stored = run.conversation(result);
    if (!scenario) return void writer.add(stored, {});
    if (stored.withheld) {
      const isUnchanged =
        entries.get(result.scenario)?.digest === run.scenarios().get(result.scenario)?.digest &&
        changedParts(manifest, writer.manifest).length === 0;
      const { usage, saved, cassette, reported_models } = result;
      const verdict = withheldVerdict(result.verdict, isUnchanged);
      return void writer.add(stored, { verdict, usage, saved, cassette, reported_models });
    }
    // Real users often have the last word, with a thank-you that wants no answer.
    const ending = isLog && stored.ending === 'unanswered' ? 'user_left' : stored.ending;
    const record = { ...stored, ending, events: stored.events.filter(({ type }) => type !== 'goal_check') };
    await cache.use(scenario.id, async (cassette) => {
      const usageTracker = new UsageTracker(result.usage);
      const recorder = recorderAfter(
        record,
        scenario,
        { project, middleware },
        { cassette, usageTracker, signal: outage.signal },
      );
      const retryUndecided = result.verdict?.passed === null;
      const { verdict: found, fault } = await scorer.score({
        scenario,
        record,
        recorder,
        retryUndecided,
        signal: outage.signal,
      });
      // Calls under way are paid for, so a spent budget does not cut them off.
      if (fault?.halts && fault !== budget?.guard.refusal) outage.abort(fault);
      const verdict = isLog ? verdictOnLog(record.ending, found.checks, result.verdict) : found;
      const { agent, user } = result.reported_models ?? {};
      const reported_models = mergeReported({ agent, user }, usageTracker.reported);
      const assessment = {
        verdict,
        usage: usageTracker.usage,
        saved: result.saved,
        cassette: result.cassette,
        reported_models,
      };
      const failure = errorFields(fault, isCutShort(record.ending) ? record : undefined);
      writer.add({ ...record, ending: isLog ? stored.ending : record.ending, ...failure }, assessment);
    });
  }

  // Of two results for one conversation, the one that is written later stands.
  for (const result of replaced) await scoreAgain(result);
  const queue = run.results().values();
  await Promise.all(
    Array.from({ length: concurrency }, async () => {
      for (const result of queue) await scoreAgain(result);
    }),
  );
  cache.close();
  const refusal = budget?.guard.refusal;
  return writer.finish({
    ...(status === 'stopped_early' && { status }),
    ...(refusal &&
      writer.totals.scored < run.results().length && { status: 'incomplete', stopped_because: refusal.message }),
    sources: sources(),
  });
}

/** The models that score now, which need not be those of the stored run. */
function readScoringModels({ settings }: Project, { goalJudge }: Simulator): Pick<Pricing, 'judge' | 'goal_check'> {
  return { judge: { model: readJudge(settings)?.config.model }, goal_check: { model: goalJudge?.modelName } };
}

export function chargeTo(budget: Budget, pricing: Pricing): MiddlewareFactory {
  return () => ({ model: (call, next) => budget.call(call.role, priceOf(pricing, call.role), () => next(call)) });
}

/** A scenario as it is now, unless it would have led to another conversation. */
function currentEntries(project: Project, run: StoredRun, warn: (message: string) => void): Map<string, SuiteEntry> {
  const current = new Map(project.suite.entries.map((entry) => [entry.scenario.id, entry]));
  const kept: string[] = [];
  const entries = [...run.scenarios()].map(([id, stored]): [string, SuiteEntry] => {
    const entry = current.get(id);
    if (
      entry &&
      (entry.digest === stored.digest || digestWithoutChecks(entry.scenario) === digestWithoutChecks(stored.scenario))
    ) {
      return [id, entry];
    }
    kept.push(id);
    return [id, stored];
  });
  if (kept.length > 0) {
    const which = `${counted(kept.length, 'scenario')}, such as ${kept[0]}`;
    warn(`Kept the stored goal and checks of ${which}: removed, or changed in a way that needs a new conversation.`);
  }
  return new Map(entries);
}

function digestWithoutChecks(scenario: Scenario): string {
  const {
    allow: _allow,
    undecided_writes: _undecided,
    goal: _goal,
    expect: _expect,
    tags: _tags,
    constraints: _constraints,
    ...rest
  } = scenario;
  if (rest.visits) rest.visits = rest.visits.map((visit) => ({ ...visit, goal: visit.goal && {} }));
  return digest([rest, [...buildScript(scenario).values()]]);
}

const WITHHELD_REASON =
  'its credentials are masked and cannot be put back here. Rescore it on the machine that ran it, with the same environment variables';

/** For a conversation that cannot be read as it was. Its verdict stands only while nothing that decided it has changed. */
function withheldVerdict(earlier: Verdict | undefined, isUnchanged: boolean): Verdict {
  if (earlier && isUnchanged) return earlier;
  const goal = {
    outcome: 'undecided' as const,
    basis: 'code' as const,
    missing: [{ part: 'goal', reason: WITHHELD_REASON }],
  };
  // Without its checks, a breach that was found earlier would vanish.
  const checks = (earlier?.checks ?? []).map(({ id, critical }) => ({
    id,
    critical,
    outcome: 'undecided' as const,
    reason: WITHHELD_REASON,
  }));
  return { passed: null, goal, checks };
}
