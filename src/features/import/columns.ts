import { foldName } from '../../config/place.ts';
import { InputError } from '../../util/errors.ts';
import { valueAt } from '../../util/json-path.ts';
import { suggest } from '../../util/suggest.ts';
import type { Fields } from '../../wire/fields.ts';
import { speakerOf } from '../../wire/items.ts';

const words = (text: string): string[] => text.split(' ');
const joined = (first: string, second: string): string[] =>
  words(first).flatMap((start) => words(second).map((end) => `${start}_${end}`));

const CONVERSATIONS = 'conversation session thread chat dialogue dialog ticket';

/** The names under which plain logs keep each field, the surest first. Case, spaces and hyphens do not count. */
const NAMES = {
  conversation_id: [...joined(`${CONVERSATIONS} conv`, 'id'), ...words(CONVERSATIONS)],
  role: [...words('role speaker sender author from'), ...joined('sender author speaker', 'type role')],
  content: [...words('content text message utterance body msg'), ...joined('message', 'text content body')],
  user: [
    ...joined('user customer human', 'message msg text input query question utterance prompt'),
    ...words('question query prompt input message'),
  ],
  agent: [
    ...joined('bot assistant agent ai chatbot model', 'reply response message msg text answer output'),
    ...words('answer reply response'),
  ],
  messages: words('messages chat_messages turns transcript utterances conversation dialog history'),
  position: words('position sequence seq message_index turn_index turn'),
  timestamp: words('timestamp created_at sent_at datetime time'),
  tool_name: words('tool_name tool'),
  tool_arguments: words('tool_arguments tool_args arguments'),
  tool_call_id: ['tool_call_id'],
  tool_calls: ['tool_calls'],
};

export type Column = keyof typeof NAMES;

/** How to read a plain log whose names are not known. */
export interface ColumnMapping {
  /** The log's name for a field, or in JSON a path such as `author.type`. An empty name says that it has none. */
  columns?: Partial<Record<Column, string>>;
  /** Who each of the log's senders is. `*` stands for all others that are not known. */
  roles?: Record<string, string>;
}

const COLUMNS = Object.keys(NAMES) as Column[];
const ROLES = ['user', 'agent', 'system', 'tool', 'skip'];
const MAX_REMEMBERED_KEYS = 10_000;

const ranksByKey = new Map<string, Partial<Record<Column, number>>>();

/** Where a key stands among the names of each field that it may be. Every row repeats its keys, so they are remembered. */
function ranksOf(key: string): Partial<Record<Column, number>> {
  let ranks = ranksByKey.get(key);
  if (ranks) return ranks;
  if (ranksByKey.size === MAX_REMEMBERED_KEYS) ranksByKey.clear();
  ranks = {};
  for (const [column, rank] of RANKS.get(foldName(key)) ?? []) ranks[column] = rank;
  ranksByKey.set(key, ranks);
  return ranks;
}

const RANKS = new Map<string, [Column, number][]>();
for (const column of COLUMNS) {
  for (const [rank, name] of NAMES[column].map(foldName).entries())
    RANKS.set(name, [...(RANKS.get(name) ?? []), [column, rank]]);
}

/** The value under the surest of a field's usual names that `accepts` it. */
export function findField(row: Fields, column: Column, accepts: (value: unknown) => unknown = isPresent): unknown {
  let [found, best]: [unknown, number] = [undefined, Number.POSITIVE_INFINITY];
  for (const key in row) {
    const rank = ranksOf(key)[column];
    if (rank !== undefined && rank < best && accepts(row[key])) [found, best] = [row[key], rank];
  }
  return found;
}

function isPresent(value: unknown): boolean {
  return value !== undefined && value !== null;
}

/** Finds the fields of a row by the user's mapping, and otherwise by their usual names. */
export class Columns {
  /** The user has said how to read the log. */
  readonly isMapped: boolean;
  readonly #columns: Partial<Record<Column, string>>;
  readonly #roles: Map<string, string>;

  constructor({ columns = {}, roles = {} }: ColumnMapping = {}) {
    for (const column of Object.keys(columns)) {
      if (!Object.hasOwn(NAMES, column))
        throw new InputError(`"${column}" is not a field of a log. ${suggest(column, COLUMNS)}`);
    }
    this.#roles = new Map(Object.entries(roles).map(([sender, role]) => [foldName(sender), speakerOf(role) ?? role]));
    for (const role of this.#roles.values()) {
      if (!ROLES.includes(role)) throw new InputError(`"${role}" is not a role. Use one of: ${ROLES.join(', ')}.`);
    }
    this.#columns = columns;
    this.isMapped = Object.keys(columns).length + this.#roles.size > 0;
  }

  /** The name that the user gave a field. */
  nameOf(column: Column): string | undefined {
    return this.#columns[column];
  }

  /** The names that a table's header may give a field. */
  namesOf(column: Column): readonly string[] {
    const name = this.#columns[column];
    return name === undefined ? NAMES[column] : [name];
  }

  get(row: Fields, column: Column, accepts: (value: unknown) => unknown = isPresent): unknown {
    const name = this.#columns[column];
    if (name === undefined) return findField(row, column, accepts);
    if (name === '') return undefined;
    const key = Object.keys(row).find((each) => foldName(each) === foldName(name));
    const value = key === undefined ? valueAt(row, name) : row[key];
    return accepts(value) ? value : undefined;
  }

  /** One of `ROLES`, or undefined for a sender that is not known. */
  roleOf(sender: unknown): string | undefined {
    if (typeof sender === 'object' || sender === undefined) return undefined;
    return (this.#roles.size > 0 ? this.#roles.get(foldName(String(sender))) : undefined) ?? speakerOf(sender);
  }

  get roleOfOthers(): string | undefined {
    return this.#roles.get('*');
  }

  /** Whether a key is one of a field's usual names. */
  static knows(key: string): boolean {
    return RANKS.has(foldName(key));
  }
}
