import { asFields, asText, type Fields } from '../../../wire/fields.ts';
import { readMessages } from '../../../wire/message.ts';
import type { Logged } from '../logged.ts';

/** A dialogue of the DUO corpus. */
export function readDuo(entry: Fields): Logged[] | undefined {
  if (!Array.isArray(entry.dialogue)) return undefined;
  const messages = entry.dialogue.map(asFields).map((message) => ({ role: message.speaker, ...message }));
  const items = readMessages(messages);
  return items && [{ format: 'duo', id: asText(entry.dialogue_id), items }];
}
