export { newBreaches, possibleBreaches } from './broken-checks.ts';
export { describeConcerns, findChanges, type ScenarioChange } from './changes.ts';
export { comparableRuns, openBase } from './choose.ts';
export { type Comparison, compareRuns, compareSides, computeMissRate, isWhole } from './compare.ts';
export {
  differInConcurrency,
  MIN_DIFFERENCE_MS,
  mapPairs,
  type PairedReadings,
  pairReadings,
} from './cost-and-latency.ts';
export type { Flip } from './flips.ts';
export { type Floor, floorOn, storedFloors } from './floor.ts';
export { listRequirements, resolveIdentity } from './identity.ts';
export { stepsAfter } from './next-steps.ts';
export {
  alignedWith,
  type Counts,
  countOutcomes,
  instrumentChanges,
  matchScenarios,
  type OutcomeOf,
  type Pairing,
  type PairOptions,
  pair,
  resultsOf,
  tasksAcross,
  type Unpaired,
} from './pair.ts';
export { isThin, type RegressionRule, regressionRule, STEADY_PASSES, type Suspect } from './regression.ts';
export {
  brokenCheckRows,
  changeRows,
  changeText,
  flipText,
  listCaveats,
  listFacts,
  notCompared,
  renderComparison,
  sliceRows,
  turnRows,
  unpairedRows,
} from './render.ts';
export { amountWords, costText, describeAmounts, ratioRange } from './render-amounts.ts';
export { renderVersions } from './render-versions.ts';
export { runSystems } from './run-systems.ts';
export { describeAlerts, describeMismatches, describeUnpaired, verdictText } from './sentence.ts';
export {
  type Comparable,
  hasCrashed,
  leavesOut,
  plannedSide,
  readSide,
  readSideScenarios,
  type Side,
  whyUnusable,
  whyUnusableAsBase,
} from './side.ts';
export {
  type Decision,
  type Direction,
  decideDirection,
  missedRecordings,
  resolvedAgainst,
  shows,
  testWithUnscored,
} from './verdict.ts';
export {
  describeVersion,
  listFindings,
  listTests,
  listVersionAlerts,
  listVersionCaveats,
  testText,
  VERSION_HEADINGS,
  versionBreachRows,
  versionGapRows,
  versionRow,
} from './version-rows.ts';
export { compareVersions, MEASURES, type VersionPair, type VersionsComparison } from './versions.ts';
