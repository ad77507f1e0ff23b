export {
  type ConversationReport,
  exportRun,
  findResult,
  reportOnConversation,
  reportOnResult,
} from './conversation.ts';
export { type RunListing, toListing } from './list.ts';
export { outcomeText, renderConversation, renderEvent } from './render-transcript.ts';
