import type { CsvTable } from '../../config/table.ts';
import { lineAt } from '../../config/text.ts';
import { shorten } from '../../redact/cut.ts';
import { InputError, type Problem } from '../../util/errors.ts';
import { joinNotes } from './join-notes.ts';
import { isWorkbook, readSheets } from './sheet-file.ts';
import type { Label } from './store.ts';
import { changeLabels, keep, type Labels, labelKey, type Note, raterKey, readSamples } from './store.ts';

const MAX_PROBLEMS = 50;
// A spreadsheet in another language saves TRUE and FALSE in that language.
const YES =
  /^(?:y|yes|t|true|pass|passed|1(?:[.,]0+)?|[✓✔✅☑]\ufe0f?|ja|wahr|waar|oui|vrai|s[ií]|verdadero|vero)\.?$/iu;
const NO = /^(?:n|no|f|false|fail|failed|0(?:[.,]0+)?|[✗✘❌]\ufe0f?|nein|nee|falsch|onwaar|non|faux|falso)\.?$/iu;
const ITEM_ID = /^c[\da-f]{16}$/;
const NOTE = ['note', 'notes', 'comment', 'comments'];
const UNNAMED = 'unnamed';

export interface LabelImport {
  added: number;
  /** A rater's earlier answer or note was replaced. */
  changed: number;
  /** The labels that were replaced, as they were. */
  replaced: Label[];
  unchanged: number;
  /** Rows with nothing under `passed`. */
  blank: number;
  /** Those of them with a note, which is kept until the rater answers. */
  notes: number;
  raters: string[];
  criteria: string[];
}

/** Reads filled-in sheets into the project's labels: all of them, or none. `rater` is for rows that name no one. */
export async function importLabels(root: string, files: readonly string[], rater?: string): Promise<LabelImport> {
  const { answers, notes, blank, problems } = await readAnswers(files, rater);
  const criterionOf = new Map(
    readSamples(root).flatMap(({ items, criterion }) => items.map(({ id }) => [id, criterion] as const)),
  );
  const incoming = new Map<string, SheetAnswer>();
  for (const answer of answers) {
    const { label, problem } = answer;
    const key = labelKey(label);
    if (!criterionOf.has(label.id)) {
      const cause = label.id ? 'No sample in labels/samples has this id.' : 'The id is missing.';
      problems.push(problem(`${cause} Leave the ids as they were exported, and commit the sample with the project.`));
    } else if (incoming.get(key)?.label.passed === !label.passed) {
      problems.push(
        problem(`The rater "${label.rater}" answers both yes and no. Keep one row, or name the other rater.`),
      );
    }
    incoming.set(key, { ...answer, label: { ...label, note: joinNotes(incoming.get(key)?.label.note, label.note) } });
  }
  throwIfAny(problems);
  const sampledNotes = notes.filter(({ id }) => criterionOf.has(id));
  const counts =
    incoming.size + sampledNotes.length === 0
      ? merge(incoming, new Map())
      : changeLabels(root, (labels, stored) => {
          for (const note of sampledNotes) keep(stored, note);
          return merge(incoming, labels);
        });
  return {
    ...counts,
    blank,
    notes: sampledNotes.length,
    raters: [...new Map(answers.map(({ label }) => [raterKey(label.rater), label.rater])).values()].sort(),
    criteria: [...new Set(answers.flatMap(({ label }) => criterionOf.get(label.id) ?? []))].sort(),
  };
}

function merge(
  incoming: Map<string, SheetAnswer>,
  labels: Labels,
): Pick<LabelImport, 'added' | 'changed' | 'unchanged' | 'replaced'> {
  const counts = { added: 0, changed: 0, unchanged: 0 };
  const replaced: Label[] = [];
  const problems: Problem[] = [];
  for (const [key, { label, isUnnamed, problem }] of incoming) {
    const earlier = labels.get(key);
    const isSameAnswer = earlier?.passed === label.passed;
    if (earlier && !isSameAnswer && isUnnamed) {
      const advice = `Name the rater, or give --rater ${UNNAMED} to replace that answer.`;
      problems.push(problem(`An earlier sheet with no rater gave the other answer. ${advice}`));
    }
    const isUnchanged = isSameAnswer && joinNotes(earlier?.note, label.note) === earlier?.note;
    counts[isUnchanged ? 'unchanged' : earlier ? 'changed' : 'added']++;
    if (isUnchanged) continue;
    if (earlier) replaced.push(earlier);
    labels.set(key, label);
  }
  throwIfAny(problems);
  return { ...counts, replaced };
}

function throwIfAny(problems: Problem[]): void {
  if (problems.length === 0) return;
  const rest = problems.length > MAX_PROBLEMS ? `${problems.length - MAX_PROBLEMS} more rows have problems. ` : '';
  throw new InputError([...problems.slice(0, MAX_PROBLEMS), { message: `${rest}Nothing was imported.` }]);
}

/** A filled-in row. `problem` makes an error message that points to the row. */
export interface SheetAnswer {
  label: Label;
  isUnnamed: boolean;
  problem(message: string): Problem;
}

interface SheetAnswers {
  answers: SheetAnswer[];
  /** Of the rows that have no answer. */
  notes: Note[];
  blank: number;
  problems: Problem[];
}

/** `rater` is for rows that name no one. */
export async function readAnswers(files: readonly string[], rater?: string): Promise<SheetAnswers> {
  const found: SheetAnswers = { answers: [], notes: [], blank: 0, problems: [] };
  for (const file of files) {
    for (const table of await readSheets(file, ['id', 'passed'])) addAnswers(found, table, isWorkbook(file), rater);
  }
  return found;
}

function addAnswers(found: SheetAnswers, { file, rows }: CsvTable, linesAreRows: boolean, rater?: string): void {
  const names = rows.flatMap((row) => row.get('rater') || []);
  // People write their name once, at the top of the column.
  const fallback = rater?.trim() || (new Set(names.map(raterKey)).size === 1 ? names[0] : undefined);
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
    const label = { rater: name ?? UNNAMED, id, passed: YES.test(answer), note: get(NOTE) || undefined };
    if (!answer) {
      // A total or a remark under the table is not a row that the rater skipped.
      if (ITEM_ID.test(id)) found.blank++;
      if (ITEM_ID.test(id) && label.note) found.notes.push({ rater: label.rater, id, note: label.note });
    } else if (!label.passed && !NO.test(answer)) {
      found.problems.push(
        problem(`"${shorten(answer, 40)}" is unclear under passed. Write yes or no, or leave it empty.`),
      );
    } else if (!name && names.length > 0) {
      found.problems.push(problem('Several raters filled in this sheet. Name the rater of this row.'));
    } else {
      found.answers.push({ label, isUnnamed: !name, problem });
    }
  }
}
