// What raters wrote in their sheets.

import type { CsvTable } from '../../config/table.ts';
import { lineAt } from '../../config/text.ts';
import { shorten } from '../../redact/cut.ts';
import type { Problem } from '../../util/errors.ts';
import { isWorkbook, readSheets } from './sheet-file.ts';
import { type Label, raterKey } from './store.ts';

// A spreadsheet in another language saves TRUE and FALSE in that language.
const YES =
  /^(?:y|yes|t|true|pass|passed|1(?:[.,]0+)?|[✓✔✅☑]\ufe0f?|ja|wahr|waar|oui|vrai|s[ií]|verdadero|vero)\.?$/iu;
const NO = /^(?:n|no|f|false|fail|failed|0(?:[.,]0+)?|[✗✘❌]\ufe0f?|nein|nee|falsch|onwaar|non|faux|falso)\.?$/iu;
const ITEM_ID = /^c[\da-f]{16}$/;
const NOTE = ['note', 'notes', 'comment', 'comments'];
export const UNNAMED = 'unnamed';

/** A row with an answer, a note or both. `problem` makes an error message that points to it. */
export interface FilledRow extends Pick<Label, 'rater' | 'id' | 'note'> {
  passed?: boolean;
  isUnnamed: boolean;
  problem(message: string): Problem;
}

interface SheetAnswers {
  rows: FilledRow[];
  /** The rows that have no answer, with or without a note. */
  blank: number;
  problems: Problem[];
}

/** `rater` is for rows that name no one. */
export async function readAnswers(files: readonly string[], rater?: string): Promise<SheetAnswers> {
  const found: SheetAnswers = { rows: [], blank: 0, problems: [] };
  for (const file of files) {
    for (const table of await readSheets(file, ['id', 'passed'])) addAnswers(found, table, isWorkbook(file), rater);
  }
  return found;
}

function addAnswers(found: SheetAnswers, { file, rows }: CsvTable, linesAreRows: boolean, rater?: string): void {
  const names = rows.flatMap((row) => row.get('rater') || []);
  // People write their name once, at the top of the column.
  const fallback = new Set(names.map(raterKey)).size === 1 ? names[0] : rater?.trim();
  let linesInCells = 0;
  for (const { line, cells, get } of rows) {
    // A spreadsheet shows a cell of many lines as one row.
    const row = line - linesInCells;
    for (const cell of linesAreRows ? [] : cells) linesInCells += lineAt(cell, cell.length) - 1;
    const [id, answer, name] = [get('id').toLowerCase(), get('passed'), get('rater') || fallback];
    const problem = (message: string): Problem => ({
      file,
      field: `row ${row}${id && ` (${shorten(id, 20)})`}`,
      message,
    });
    const note = get(NOTE) || undefined;
    // A total or a remark under the table is not a row that the rater skipped.
    if (!answer && !ITEM_ID.test(id) && !get('conversation')) continue;
    if (!answer) found.blank++;
    if (!answer && !note) continue;
    const passed = answer ? YES.test(answer) : undefined;
    if (passed === false && !NO.test(answer)) {
      found.problems.push(
        problem(`"${shorten(answer, 40)}" is unclear under passed. Write yes or no, or leave it empty.`),
      );
    } else if (!name && names.length > 0) {
      found.problems.push(problem('Several raters filled in this sheet. Name the rater of this row.'));
    } else {
      found.rows.push({ rater: name || UNNAMED, id, passed, note, isUnnamed: !name, problem });
    }
  }
}
