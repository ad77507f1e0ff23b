export {
  type ConversationReport,
  exportRun,
  findResult,
  reportOnConversation,
  reportOnOtherAttempts,
  reportOnResult,
} from './conversation.ts';
export { listingText, type RunListing, toListing } from './list.ts';
export { outcomeText, renderConversation, renderEvent } from './render-transcript.ts';
