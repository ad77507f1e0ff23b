export {
  costAmount,
  type Gap,
  isDueToCrowding,
  type Reading,
  readCosts,
  storedMeasurements,
  type Times,
  timeAmount,
  timesByScenario,
  withMinimumTimes,
} from './amounts.ts';
export { type Breach, breachesIn, describeBreaches, readBreaches, readEveryResult, rerunsMadeFor } from './breaches.ts';
export { computeCompletion, computeRate, isFlaky, poolByTask, type Rate, tallyByScenario } from './completion.ts';
export {
  checkCriterion,
  checkIdOf,
  criterionNamed,
  DEFAULT_STANDARDS,
  findEvaluators,
  listCriteria,
  modelDecidedParts,
  outcomeOf,
  REALISM,
  type Standards,
  USUAL_SAMPLE,
  verdictOn,
} from './criterion.ts';
export { type Divergence, findDivergence, maskEvents } from './divergence.ts';
export { type Cause, explainVerdict, listReasons, qualifyPass, showCommand } from './explain.ts';
export { type Endings, ratesByTurn, type TurnRate, type TurnSpan } from './rates-by-turn.ts';
export { indexBy, scoredChecks } from './results.ts';
export {
  computeSuiteIdentity,
  countTasks,
  readTasks,
  type TaskOf,
  tasksFrom,
  type VariantLink,
  variantLinks,
} from './tasks.ts';
export {
  describeTurnMetric,
  findCheckSpans,
  findRecoveries,
  NEVER,
  progressAt,
  type TurnMetric,
  turnMetric,
  turnOfGoal,
} from './timeline.ts';
