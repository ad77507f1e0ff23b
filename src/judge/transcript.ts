import { shorten } from '../base/text.ts';
import { resultText } from '../record/messages.ts';
import type { RecordEvent } from '../record/record.ts';

const LONGEST_TOOL_RESULT = 2000;

/** A conversation for a model to read. Each line is one JSON value, so no text in it can pose as another speaker. */
export function transcriptAsData(events: readonly RecordEvent[]): string {
  const lines = events.flatMap((event): object[] => {
    if (event.type === 'user') return [{ customer: event.text }];
    if (event.type === 'agent') return [{ agent: event.text }];
    if (event.type === 'observation') return [{ backend: shorten(JSON.stringify(event.state), LONGEST_TOOL_RESULT) }];
    if (event.type !== 'tool') return [];
    return [{ tool: event.name, arguments: event.args, result: shorten(resultText(event), LONGEST_TOOL_RESULT) }];
  });
  return lines.map((line) => JSON.stringify(line)).join('\n');
}
