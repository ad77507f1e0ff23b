export {
  type ConversationReport,
  findResult,
  reportOnConversation,
  reportOnOtherAttempts,
  reportOnResult,
} from './conversation.ts';
export { exportRun } from './export.ts';
export { listingText, type RunListing, toListing } from './list.ts';
export { outcomeText, renderConversation, renderEvent } from './render-transcript.ts';
