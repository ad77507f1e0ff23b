import type { Logged } from '../logged.ts';
import { readMessages } from '../messages/message.ts';
import { type Fields, fieldsOf, textOf } from '../values.ts';

/** A dialogue of the DUO corpus. */
export function readDuo(entry: Fields): Logged[] | undefined {
  if (!Array.isArray(entry.dialogue)) return undefined;
  const messages = entry.dialogue.map(fieldsOf).map((message) => ({ role: message.speaker, ...message }));
  const items = readMessages(messages);
  return items && [{ format: 'duo', id: textOf(entry.dialogue_id), items }];
}
