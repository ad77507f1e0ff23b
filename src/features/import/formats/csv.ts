import { findHeader, MAX_TITLE_ROWS, parseTable, type RequiredColumn } from '../../../config/table.ts';
import { decodeText } from '../../../config/text.ts';
import { InputError } from '../../../util/errors.ts';
import type { Column, Columns } from '../columns.ts';
import type { Entry } from '../logged.ts';
import type { Skipped } from '../skipped.ts';
import { SPEAKER_COLUMNS } from './plain.ts';

const PLAIN_LAYOUTS: Column[][] = [
  ['conversation_id', 'role', 'content'],
  ['conversation_id', 'user', 'agent'],
];
/** Langfuse's observations and traces, and LangSmith's runs. */
const EXPORT_LAYOUTS: RequiredColumn[][] = [
  ['traceId', 'type', 'startTime', 'input'],
  ['id', 'timestamp', 'sessionId', 'input', 'output'],
  ['id', 'run_type', 'inputs'],
];

/** The columns that the table must have. A plain layout may lack some, so that the message can name them. */
export function findLayout(head: string, columns: Columns): readonly RequiredColumn[] | undefined {
  const grid = head.split(/[\r\n]+/, MAX_TITLE_ROWS).map((line) => line.replaceAll('"', '').split(/[,;\t|]/));
  const countMissing = (layout: readonly RequiredColumn[]): number => findHeader(grid, layout).missing.length;
  const countMapped = (layout: Column[]): number => layout.filter((column) => columns.nameOf(column)).length;
  const plain = PLAIN_LAYOUTS.toSorted((a, b) => countMapped(b) - countMapped(a)).map((layout) =>
    layout.filter((column) => columns.nameOf(column) !== '').map((column) => columns.namesOf(column)),
  );
  const bySpeaker = [columns.namesOf('conversation_id'), ...SPEAKER_COLUMNS];
  const lists = [[columns.nameOf('messages') ?? 'messages']];
  const whole = [...(columns.isMapped ? [] : EXPORT_LAYOUTS), ...plain, bySpeaker, ...lists].find(
    (each) => countMissing(each) === 0,
  );
  return whole ?? plain.find((layout) => countMissing(layout) === 1) ?? (columns.isMapped ? plain[0] : undefined);
}

/** A table's rows, as the entries that the same log would have in JSON Lines. */
export function* readCsv(
  bytes: Buffer,
  file: string,
  layout: readonly RequiredColumn[],
  skipped: Skipped,
): Iterable<Entry> {
  try {
    const { columns, rows } = parseTable(decodeText(bytes, file), layout, file);
    const isExport = EXPORT_LAYOUTS.some((each) => each === layout);
    for (const { line, cells } of rows) {
      // An export's empty cell is a null, and a plain table's is an empty message.
      const value = Object.fromEntries(columns.map((name, index) => [name, cells[index] || (isExport ? null : '')]));
      yield { value, place: { file, line }, format: 'csv', isRow: !isExport };
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    for (const { message, line } of error.problems) skipped.add(`whole table. ${message}`, { file, line });
  }
}
