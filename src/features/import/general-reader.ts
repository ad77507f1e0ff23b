import { asText, type Fields } from '../../wire/fields.ts';
import { type Item, type ModelExchange, omitted, unknownShape } from '../../wire/items.ts';
import { Chains } from './chains.ts';
import type { Columns } from './columns.ts';
import {
  findSession,
  mayHideSession,
  readList,
  readOneMessage,
  readRequest,
  readResponseIds,
} from './formats/general.ts';
import { readPlainExchange, readPlainMessage } from './formats/plain.ts';
import { BROKEN_ENTRY, GapCheck } from './gaps.ts';
import type { Entry, Found } from './logged.ts';
import type { Skipped } from './skipped.ts';
import { Spool } from './spool.ts';
import { type ConversationPiece, joinThreads, readOrder } from './threads.ts';

/** In JSON text. An entry without any, such as a typing notice, is not a turn. */
const PROSE = /\p{L}(?:,? \p{L}|[.!?]")|[^\p{ASCII}]/u;

/**
 * Makes conversations of the entries that name no format. Its methods give those that are whole by then, and none in
 * which a turn could not be read.
 */
export class GeneralReader {
  readonly #columns: Columns;
  readonly #skipped: Skipped;
  readonly #gaps: GapCheck;
  readonly #parts = new Spool<ConversationPiece>();
  readonly #requests = new Chains();

  constructor(columns: Columns, skipped: Skipped) {
    this.#columns = columns;
    this.#skipped = skipped;
    this.#gaps = new GapCheck(skipped);
  }

  /** Undefined unless the list is one conversation. */
  readList(list: readonly unknown[], { place, format = 'messages' }: Entry): Iterable<Found> | undefined {
    const items = readList(list, this.#columns);
    return items && this.#withoutGaps([{ format, items, place }]);
  }

  /** Undefined for an entry that holds no message. */
  read(value: Fields, { place, list, isRow, format = 'messages' }: Entry): Iterable<Found> | undefined {
    const columns = this.#columns;
    const content = this.#readContent(value, isRow);
    if (!content) return undefined;
    const id = findSession(value, columns);
    const isMessage = Array.isArray(content);
    if (id !== undefined) this.#parts.add(`id ${id}`, { format, id, place, order: readOrder(value, columns), content });
    else if (isRow && !columns.get(value, 'messages') && columns.nameOf('conversation_id') !== '')
      this.#skipped.add('row without a conversation id', place);
    else if (isMessage && mayHideSession(value, columns))
      this.#skipped.add('message without a conversation id. Name its field with --column conversation_id=NAME', place);
    // Messages without an id belong together when they are in the same list.
    else if (isMessage) this.#parts.add(`list ${list}`, { format, place, order: readOrder(value, columns), content });
    else {
      const own = { format, id: asText(value.id ?? value.uuid ?? columns.get(value, 'conversation_id')), place };
      const ids = content.output.length > 0 || !value.messages ? readResponseIds(value) : {};
      if (content.output.length === 0 && !ids.previousId) return this.#withoutGaps([{ ...own, items: content.input }]);
      this.#requests.add({ ...own, ...content, ...ids });
    }
    return [];
  }

  /** An entry with a conversation's id may be one of its turns, which is known only once the rest has been read. */
  addUnknown(value: Fields, { place, format = 'messages' }: Entry): void {
    const id = findSession(value, this.#columns);
    const piece = { format, id, place, order: readOrder(value, this.#columns), unknown: true } as const;
    if (id === undefined || !PROSE.test(JSON.stringify(value))) this.#skipped.add('entry in no known format', place);
    else this.#parts.add(`id ${id}`, { ...piece, content: [unknownShape('message')] });
  }

  /** The entry may have been any turn, so its conversation is left out. */
  addBroken(id: string, { place, format = 'messages' }: Entry): void {
    this.#parts.add(`id ${id}`, {
      format,
      id,
      place,
      order: [null, null],
      unknown: true,
      isBroken: true,
      content: [omitted(BROKEN_ENTRY, 'broken_entry')],
    });
  }

  /** Ids such as 1, 2 and 3 mean other conversations in the next file. */
  endFile(): Iterable<Found> {
    return this.#withoutGaps(joinThreads(this.#parts, this.#skipped));
  }

  *end(): Iterable<Found> {
    yield* this.#withoutGaps(this.#requests.join(this.#skipped));
    this.#gaps.finish();
  }

  close(): void {
    this.#parts.close();
    this.#requests.close();
  }

  #readContent(value: Fields, isRow = false): Item[] | ModelExchange | undefined {
    const columns = this.#columns;
    const holdsMore = value.messages ?? columns.nameOf('user') ?? columns.nameOf('agent');
    const message = holdsMore ? undefined : (isRow ? readPlainMessage : readOneMessage)(value, columns);
    return message ?? (isRow ? readPlainExchange(value, columns) : undefined) ?? readRequest(value, columns);
  }

  *#withoutGaps(conversations: Iterable<Found>): Iterable<Found> {
    for (const found of conversations) if (this.#gaps.admits(found)) yield found;
  }
}
