import type { Ending } from '../../record/ending.ts';
import { type ExportedEvent, exportEvents, needsEvents } from '../../record/exported-events.ts';
import { type ChatMessage, toChatMessages } from '../../record/messages.ts';
import { passedOf } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';

export interface ExportedConversation {
  scenario: string;
  replicate: number;
  ending: Ending;
  passed: boolean | null;
  messages: ChatMessage[];
  /** Only where `messages` cannot hold all that happened. */
  events?: ExportedEvent[];
}

/** In scenario order, and with nothing that differs between two runs of the same conversations. */
export function* exportRun(run: StoredRun): Generator<ExportedConversation> {
  for (const result of run.results()) {
    const { scenario, replicate, ending, events, system_prompt } = run.publishable(result);
    const system: ChatMessage[] = system_prompt ? [{ role: 'system', content: system_prompt }] : [];
    const messages = [...system, ...toChatMessages(events)];
    const rich = events.some(needsEvents) && { events: exportEvents(events) };
    yield { scenario, replicate, ending, passed: passedOf(result), messages, ...rich };
  }
}
