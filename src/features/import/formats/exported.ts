import { ENDINGS } from '../../../record/ending.ts';
import { readExportedEvents } from '../../../record/exported-events.ts';
import { asIndex, asText, type Fields } from '../../../wire/fields.ts';
import { readMessages } from '../../../wire/message.ts';
import type { Logged } from '../logged.ts';

/** A line that `runs export` wrote. Its verdict is not imported, because the line does not say which checks gave it. */
export function readExported(entry: Fields, skip: (reason: string) => void): Logged[] | undefined {
  const ending = ENDINGS.find((name) => name === entry.ending);
  const id = asText(entry.scenario);
  if (!ending || id === undefined || !Array.isArray(entry.messages)) return undefined;
  const items = readMessages(entry.messages) ?? [];
  if (typeof entry.passed === 'boolean') skip('verdict of an exported conversation');
  const events = entry.events === undefined ? undefined : readExportedEvents(entry.events);
  if (entry.events !== undefined && !events) skip('exported events in an unknown shape');
  return [{ format: 'sparring', id, replicate: asIndex(entry.replicate), items, events, ending }];
}
