import type { Ending } from '../../record/ending.ts';
import { type ExportedEvent, exportEvents } from '../../record/exported-events.ts';
import { isFaulted } from '../../record/injected-fault.ts';
import { type ChatMessage, toChatMessages } from '../../record/messages.ts';
import { isRichEvent, type RecordEvent } from '../../record/record.ts';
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

/** Chat messages would show a call of unknown outcome as one that succeeded. */
function needsEvents(event: RecordEvent): boolean {
  return isRichEvent(event) || isFaulted(event) || (event.type === 'tool' && event.outcome_unknown === true);
}
