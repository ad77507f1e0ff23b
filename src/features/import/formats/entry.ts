import { readExchange } from '../../../wire/exchange.ts';
import { asFields, asText, decodedTwice, type Fields } from '../../../wire/fields.ts';
import type { ModelExchange } from '../../../wire/items.ts';

const SESSION_KEYS = ['conversation', 'session', 'thread', 'chat'].flatMap((name) => [`${name}_id`, `${name}Id`]);

/** The id that ties entries to one conversation, under the names that logs give it. */
export function sessionOf(entry: Fields): string | undefined {
  for (const fields of [entry, asFields(entry.metadata)]) {
    const key = SESSION_KEYS.find((name) => asText(fields[name]));
    if (key) return asText(fields[key]);
  }
  return undefined;
}

/** A whole conversation, a request body, or a request beside its response. */
export function readEntry(entry: Fields): ModelExchange | undefined {
  const output = entry.response ?? entry.output ?? entry.outputs ?? entry.completion ?? (entry.choices && entry);
  const request = decodedTwice(entry.request ?? entry.body ?? entry.inputs ?? entry.input);
  return readExchange(entry, output) ?? (typeof request === 'object' ? readExchange(request, output) : undefined);
}
