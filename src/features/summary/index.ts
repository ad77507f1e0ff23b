export { faultsText } from './faults.ts';
export {
  breachRows,
  breachText,
  rateText,
  renderHeadline,
  renderRunReport,
  renderTrustWarnings,
  scoredRateText,
  sliceRow,
} from './render.ts';
export { endingsText, renderTurns } from './render-turns.ts';
export { mayResumeHelp, replyAbout, stepsToFinish } from './reply.ts';
export { type RunReport, reportOn, SIMULATED_ORIGIN } from './report.ts';
export {
  breachAlert,
  checksFirst,
  describeCause,
  describeUnfinished,
  examplePlace,
  goalText,
  listCassetteUse,
  listRunCaveats,
  reliabilityText,
  resolutionLabel,
  resolutionText,
  type UnfinishedRun,
} from './sentences.ts';
export { summarize } from './summary.ts';
export { spansByCheck, type TurnProfile } from './turn-profile.ts';
