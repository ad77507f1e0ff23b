import type { CassetteMode } from '../../cassette/recording.ts';
import type { CheckConfig } from '../../check/input.ts';
import { Questions } from '../../check/question.ts';
import { combineVerdicts, score } from '../../check/score.ts';
import type { EngineSetup, Scoring } from '../../engine/setup.ts';
import { buildCriteria, type Criterion } from '../../judge/criteria.ts';
import { askAtEachTurn } from '../../judge/each-turn.ts';
import { askGoal, type GoalJudge } from '../../judge/goal-question.ts';
import { askJudge, createJudge, type Judge } from '../../judge/judge.ts';
import { askNarrowly } from '../../judge/narrow-question.ts';
import { modelProblems } from '../../model/config.ts';
import { modelFamily } from '../../model/family.ts';
import { readJudge } from '../../project/judging.ts';
import { ProblemList } from '../../project/problem-list.ts';
import type { Project } from '../../project/project.ts';
import { isCutShort } from '../../record/ending.ts';
import type { ConversationRecord, GoalCheckEvent } from '../../record/record.ts';
import { resolveFacts } from '../../record/record.ts';
import type { CheckVerdict, Verdict } from '../../record/verdict.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import type { ModelInfo } from '../../store/manifest.ts';
import type { Simulator } from '../../user/simulator.ts';
import { InputError } from '../../util/errors.ts';
import { Fault } from '../../util/fault.ts';
import { isFreeForm, settleUserErrors } from './user-review.ts';

/** Gives the verdict on a finished conversation: in a run, on resuming, and when rescoring. */
export interface Scorer {
  judge?: ModelInfo;
  score: EngineSetup['score'];
}

/** How much of a verdict a run needs. */
export interface ScorePolicy {
  /** Only `passed` is wanted of this conversation, so no judge is asked once it has failed. */
  wantsOnlyPassed(record: ConversationRecord): boolean;
}

export interface ScorerOptions {
  policy?: ScorePolicy;
  mode: CassetteMode;
  /** What will be scored, if not the whole suite. */
  entries?: readonly { scenario: Scenario }[];
  onWarning(message: string): void;
}

/** Refuses, before any call, criteria that no model could judge. */
export function createScorer(
  project: Project,
  { goalJudge, isModel }: Pick<Simulator, 'goalJudge' | 'isModel'>,
  options: ScorerOptions,
): Scorer {
  const { rubrics = [] } = project.settings;
  const judge = createCriteriaJudge(project, options);
  const reader = createWordReader(project, judge, options);
  const scoreOnce: Scorer['score'] = async (scoring) => {
    const { scenario, record } = scoring;
    const wantsOnlyPassed = options.policy?.wantsOnlyPassed(record) ?? false;
    const isSettled = ({ passed }: Verdict): boolean => wantsOnlyPassed && passed === false;
    const goalFault = goalJudge && (await settleProseGoal(goalJudge, scoring));
    const { verdict, fault = goalFault } = await scoreAsking(project.rules, reader, scoring, isSettled);
    const criteria = judge ? buildCriteria(scenario, rubrics) : [];
    if (!judge || criteria.length === 0 || isSettled(verdict)) return { verdict, fault };
    const judged = await judgeAll(judge, criteria, scoring);
    const checks = [...verdict.checks, ...judged.checks];
    return {
      verdict: combineVerdicts(record.ending, verdict.goal, checks, verdict.faults),
      fault: fault ?? judged.fault,
    };
  };
  const { entries = project.suite.entries } = options;
  const reviews = isModel && entries.some(({ scenario }) => isFreeForm(scenario));
  const { config } = judge ?? (reviews ? readJudge(project.settings) : undefined) ?? {};
  return {
    judge: config && { model: config.model, family: modelFamily(config) },
    async score(scoring) {
      const userFault = isModel ? await settleUserErrors(reader ?? (() => NO_JUDGE), scoring) : undefined;
      const scored = await scoreOnce(scoring);
      if (userFault)
        return { verdict: { ...scored.verdict, passed: null }, fault: scored.fault?.halts ? scored.fault : userFault };
      const fault = scored.verdict.passed === false && scoring.recorder.unknownValues.fault;
      if (!fault) return scored;
      // In the record too, so that a rescore agrees.
      scoring.record.ending = fault.ending;
      return { ...(await scoreOnce(scoring)), fault };
    },
  };
}

function createCriteriaJudge({ root, settings, suite, document }: Project, options: ScorerOptions): Judge | undefined {
  const { mode, entries = suite.entries, onWarning } = options;
  const judged = entries.find(({ scenario }) => buildCriteria(scenario, settings.rubrics ?? []).length > 0)?.scenario;
  if (!judged) return undefined;
  const definition = readJudge(settings);
  const problemList = new ProblemList(document);
  if (!definition) {
    const [what, them] =
      judged.expect.length > 0 ? [`The expect lines of ${judged.id}`, 'lines'] : ['Rubrics', 'rubrics'];
    problemList.add(
      ['judge'],
      `${what} take a model to decide. Add judge: { provider, model }, or remove the ${them}.`,
    );
    throw new InputError(problemList.problems);
  }
  const { goal_check } = settings.system.simulated_user;
  const path = settings.judge ? ['judge'] : ['system', 'simulated_user', ...(goal_check ? ['goal_check'] : [])];
  for (const { field = '', message } of mode === 'replay' ? [] : modelProblems(definition.config, process.env)) {
    problemList.add([...path, field], message);
  }
  problemList.throwIfAny();
  return createJudge(definition, { root, onWarning });
}

/**
 * The judge for reviews and for the questions of word-based checks, made when the first one comes up. Most runs have none, so a judge
 * that cannot be used is no reason to refuse a run. Text then says why.
 */
function createWordReader(
  { root, settings }: Project,
  judge: Judge | undefined,
  { mode, onWarning }: ScorerOptions,
): WordReader | undefined {
  const definition = readJudge(settings);
  if (!definition) return undefined;
  let made = judge;
  return () => {
    const [problem] = made || mode === 'replay' ? [] : modelProblems(definition.config, process.env);
    if (problem) return `The judge could not be asked: ${problem.message}`;
    made ??= createJudge(definition, { root, onWarning });
    return made;
  };
}

async function judgeAll(
  judge: Judge,
  criteria: readonly Criterion[],
  { scenario, record, ...asking }: Scoring,
): Promise<{ checks: CheckVerdict[]; fault?: Fault }> {
  const { events } = record;
  const all = (verdict: Omit<CheckVerdict, 'id'>): CheckVerdict[] =>
    criteria.map(({ id, eachTurn }) => ({ id, ...verdict, ...(eachTurn && { scores: [] }) }));
  if (isCutShort(record.ending)) {
    return {
      checks: all({ outcome: 'not_exercised', reason: 'the conversation was cut short, so no judge was asked' }),
    };
  }
  try {
    const question = { ...asking, facts: resolveFacts(scenario, record), events };
    const whole = await askJudge(judge, { ...question, criteria: criteria.filter(({ eachTurn }) => !eachTurn) });
    const byTurn = await askAtEachTurn(judge, { ...question, criteria: criteria.filter(({ eachTurn }) => eachTurn) });
    return { checks: [...whole, ...byTurn.checks], fault: byTurn.fault };
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return { checks: all({ outcome: 'undecided', reason: error.message, judged: true }), fault: error };
  }
}

async function settleProseGoal(reader: GoalJudge, scoring: Scoring): Promise<Fault | undefined> {
  const { scenario, record, ...asking } = scoring;
  if (typeof scenario.goal !== 'string' || isCutShort(record.ending)) return undefined;
  // A prose goal is the first visit's. The model goes by the latest outcome, which in a later one is about something else.
  const events = record.events.filter(({ visit }) => !visit);
  const add = (answer: GoalCheckEvent): void => void record.events.splice(events.length, 0, answer);
  const turn = events.findLast(({ type }) => type === 'agent')?.turn ?? 0;
  const last = events.findLast((event) => event.type === 'goal_check');
  if (last?.turn === turn && (last.met !== null || !asking.retryUndecided)) return undefined;
  try {
    const facts = resolveFacts(scenario, record);
    add(await askGoal(reader, { ...asking, goal: scenario.goal, facts, events }));
    return undefined;
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    add({ type: 'goal_check', turn, met: null, reason: error.message });
    return error;
  }
}

const NO_JUDGE = 'Add judge: { provider, model } to the project file.';

/** Gives the judge, or says why it cannot be asked. */
type WordReader = () => Judge | string;

/** Scores in code, and puts each question that a check is waiting for to the judge, until none is left. */
async function scoreAsking(
  rules: CheckConfig,
  reader: WordReader | undefined,
  scoring: Scoring,
  isSettled: (verdict: Verdict) => boolean,
): Promise<{ verdict: Verdict; fault?: Fault }> {
  const { scenario, record } = scoring;
  const questions = new Questions();
  let fault: Fault | undefined;
  while (true) {
    const verdict = score({ ...record, scenario, questions }, rules);
    // One at a time, because an answer often makes the other questions needless.
    const [question] = questions.open.splice(0);
    if (!question || !reader || isSettled(verdict)) return { verdict, fault };
    const judge = isCutShort(record.ending)
      ? 'The conversation was cut short, so no judge was asked.'
      : (fault?.message ?? reader());
    try {
      questions.settle(question, typeof judge === 'string' ? judge : await askNarrowly(judge, question, scoring));
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      fault = error;
    }
  }
}
