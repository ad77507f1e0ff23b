// A rich answer's text holds all that can be read in it. These take out what a check must not count as said.

import { partText } from '../record/part-text.ts';
import type { Part } from '../record/parts.ts';
import type { RecordEvent } from '../record/record.ts';
import { History } from './history.ts';

export function withoutLabels(history: History): History {
  return rewritten(history, (part) => {
    if (part.type === 'card') return part.buttons ? { ...part, buttons: undefined } : part;
    return part.type === 'buttons' ? undefined : part;
  });
}

/** Without the data that only the agent's own client could draw. */
export function withoutData(history: History): History {
  return rewritten(history, (part) => (part.type === 'data' && !part.shown ? undefined : part));
}

/** The same history if `change` keeps every part. */
function rewritten(history: History, change: (part: Part) => Part | undefined): History {
  const { input, rules } = history;
  const isChanged = (event: RecordEvent): boolean =>
    event.type === 'agent' && event.parts !== undefined && event.parts.some((part) => change(part) !== part);
  if (!input.events.some(isChanged)) return history;
  const events = input.events.map((event) => {
    if (event.type !== 'agent' || !event.parts) return event;
    // Each part is a paragraph of the text, which may hold more than the parts do.
    let text = `\n\n${event.text}\n\n`;
    for (const part of event.parts) {
      const kept = change(part);
      const replacement = kept ? `\n\n${partText(kept)}\n\n` : '\n\n';
      if (kept !== part) text = text.replace(`\n\n${partText(part)}\n\n`, () => replacement);
    }
    return { ...event, text: text.trim(), parts: event.parts.flatMap((part) => change(part) ?? []) };
  });
  return new History({ ...input, events }, rules);
}
