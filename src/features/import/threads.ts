import { safeParse } from 'valibot';
import { instantSchema } from '../../config/instant.ts';
import { asText, type Fields } from '../../wire/fields.ts';
import type { Item, ModelExchange } from '../../wire/items.ts';
import type { Columns } from './columns.ts';
import { MessageHistory } from './history.ts';
import type { Found, LogPosition } from './logged.ts';
import type { Skipped } from './skipped.ts';
import type { Spool } from './spool.ts';

/** An entry that is only a part of a conversation: one message, or one call with the history that it repeats. */
export interface ConversationPiece {
  format: string;
  id?: string;
  place: LogPosition;
  /** Where the entry stands in its conversation, as written: its position and its time. */
  order: (string | null)[];
  content: Item[] | ModelExchange;
  /** Only its conversation id could be read. */
  unknown?: true;
  /** It could not be parsed, and has been counted for that. */
  isBroken?: true;
}

/** Makes a conversation of each group of parts. */
export function* joinThreads(spool: Spool<ConversationPiece>, skipped: Skipped): Iterable<Found> {
  for (const key of spool.keys()) {
    const parts = inOrder(spool.take(key), skipped);
    const known = parts.filter(({ unknown }) => !unknown);
    if (known.length === 0) {
      for (const { place, isBroken } of parts) if (!isBroken) skipped.add('entry in no known format', place);
      continue;
    }
    const history = new MessageHistory();
    const items: Found['items'] = [];
    for (const { content, place } of parts) {
      const added = Array.isArray(content)
        ? content
        : known.length > 1
          ? history.add(content, false)
          : [...content.input, ...content.output];
      for (const item of added) items.push(item.kind === 'omitted' ? { ...item, place } : item);
    }
    if (parts[0]) yield { format: parts[0].format, id: parts[0].id, items, place: parts[0].place };
  }
}

const ISO_INSTANT = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;

export function readOrder(entry: Fields, columns: Columns): ConversationPiece['order'] {
  return [
    asText(columns.get(entry, 'position', asText)) ?? null,
    asText(columns.get(entry, 'timestamp', asText)) ?? null,
  ];
}

/**
 * Databases export rows in any order, often the newest first. A position or a time counts only if every entry of the
 * conversation has one that can be read. Otherwise the file's order stands.
 */
function inOrder(entries: ConversationPiece[], skipped: Skipped): ConversationPiece[] {
  if (entries.length < 2) return entries;
  let previous: (number | undefined)[] = [0, 0];
  const ranked = entries.map((entry) => {
    // An entry that is not understood must not keep the others from being sorted.
    const ranks = entry.order.map((text, key) => parseRank(text) ?? (entry.unknown && previous[key]));
    previous = ranks;
    return { entry, ranks };
  });
  const usable = [0, 1].filter((key) => ranked.every(({ ranks }) => Number.isFinite(ranks[key])));
  const unread = usable.length === 0 && ranked.find(({ ranks }) => ranks.some(Number.isNaN));
  if (unread) skipped.add("time or position that is unclear, so the file's order was kept", unread.entry.place);
  for (const key of usable.reverse()) ranked.sort((a, b) => (a.ranks[key] ?? 0) - (b.ranks[key] ?? 0));
  return ranked.map(({ entry }) => entry);
}

function parseRank(text: string | null): number | undefined {
  if (text === null) return undefined;
  if (Number.isFinite(Number(text))) return Number(text);
  if (ISO_INSTANT.test(text)) return Date.parse(text);
  const instant = safeParse(instantSchema, text);
  return instant.success ? Date.parse(instant.output) : Number.NaN;
}
