export {
  type ConversationReport,
  exportRun,
  findResult,
  reportOnConversation,
  reportOnResult,
} from './conversation.ts';
export { listingOf, type RunListing } from './list.ts';
export { outcomeText, renderConversation, renderEvent } from './render-transcript.ts';
