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
export type { Bin, LengthSpread } from './lengths.ts';
export { type ModelProbe, probeModels } from './probe.ts';
export { listRealTrafficCaveats, NOT_RECORDED } from './render.ts';
export { renderProbes } from './render-checks.ts';
export { renderUsers } from './render-users.ts';
export { reviewRun } from './review.ts';
