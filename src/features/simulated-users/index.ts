export { runAllUsers } from './all-users.ts';
export {
  besideReal,
  type ConversationStats,
  endingShare,
  endingsInEither,
  type RealTrafficComparison,
} from './conversation-stats.ts';
export { renderUsers } from './render.ts';
export type { Bin, LengthSpread } from './writing.ts';
