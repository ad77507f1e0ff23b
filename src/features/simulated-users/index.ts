export { runAllUsers } from './all-users.ts';
export { describeSeparation } from './classifier.ts';
export {
  besideReal,
  type ConversationStats,
  endingShare,
  endingsInEither,
  type RealTrafficComparison,
} from './conversation-stats.ts';
export { fitManner } from './fit.ts';
export { type ModelProbe, probeModels } from './probe.ts';
export { listRealTrafficCaveats, NOT_RECORDED, renderUsers } from './render.ts';
export { renderProbes } from './render-checks.ts';
export { reviewRun } from './review.ts';
export type { Bin, LengthSpread } from './writing.ts';
