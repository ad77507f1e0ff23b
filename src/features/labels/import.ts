import { InputError, type Problem } from '../../util/errors.ts';
import { changeLabels } from './change-labels.ts';
import { joinNotes } from './join-notes.ts';
import { readSamples } from './samples.ts';
import { type FilledRow, readAnswers, UNNAMED } from './sheet-answers.ts';
import { type Label, type Labels, labelKey, markCorrection, raterKey, setJoiningNotes } from './store.ts';

const MAX_PROBLEMS = 50;

export interface LabelImport {
  added: number;
  /** A rater's earlier answer was replaced, or its note added to. */
  changed: number;
  /** The labels whose answer was replaced, as they were. */
  replaced: Label[];
  unchanged: number;
  /** Rows with nothing under `passed`. */
  blank: number;
  /** Those of them with a note, which is kept until the rater answers. */
  notes: number;
  raters: string[];
  criteria: string[];
}

export interface ImportOptions {
  /** Lets a sheet undo an answer that its rater has corrected. */
  replace?: boolean;
}

type AnsweredRow = FilledRow & { passed: boolean };

/** Reads filled-in sheets into the project's labels: all of them, or none. `rater` is for rows that name no one. */
export async function importLabels(
  root: string,
  files: readonly string[],
  rater?: string,
  options: ImportOptions = {},
): Promise<LabelImport> {
  const { rows, blank, problems } = await readAnswers(files, rater);
  const criterionOf = new Map(
    readSamples(root).flatMap(({ items, criterion }) => items.map(({ id }) => [id, criterion] as const)),
  );
  for (const { id, problem } of rows.filter(({ id }) => !criterionOf.has(id))) {
    const cause = id ? 'No sample in labels/samples has this id.' : 'The id is missing.';
    problems.push(problem(`${cause} Leave the ids as they were exported, and commit the sample with the project.`));
  }
  const answers = new Map<string, AnsweredRow>();
  for (const row of rows.filter((row): row is AnsweredRow => row.passed !== undefined)) {
    if (answers.get(labelKey(row))?.passed === !row.passed) {
      problems.push(
        row.problem(`The rater "${row.rater}" answers both yes and no. Keep one row, or name the other rater.`),
      );
    }
    setJoiningNotes(answers, row);
  }
  throwIfAny([...problems, ...findUnusedRater(rows, rater)]);
  const notes = rows.flatMap(({ rater, id, passed, note }) =>
    passed === undefined && note ? { rater, id, note } : [],
  );
  const counts =
    rows.length === 0
      ? merge(answers, new Map(), options)
      : changeLabels(root, (labels, stored) => {
          for (const note of notes) setJoiningNotes(stored, note);
          return merge(answers, labels, options);
        });
  return {
    ...counts,
    blank,
    notes: notes.length,
    raters: listRaters([...answers.values()]),
    criteria: [...new Set([...answers.values()].flatMap(({ id }) => criterionOf.get(id) ?? []))].sort(),
  };
}

function listRaters(rows: readonly FilledRow[]): string[] {
  return [...new Map(rows.map(({ rater }) => [raterKey(rater), rater])).values()].sort();
}

/** A sheet that was exported for one rater and filled in by another would be filed under the first. */
function findUnusedRater(rows: readonly FilledRow[], given = ''): Problem[] {
  if (!given.trim() || rows.length === 0 || rows.some(({ rater }) => raterKey(rater) === raterKey(given))) return [];
  const cause = `--rater is ${given}, but the rows are by ${listRaters(rows).join(', ')}.`;
  return [{ message: `${cause} Correct the rater column, or leave --rater out.` }];
}

function merge(
  answers: ReadonlyMap<string, AnsweredRow>,
  labels: Labels,
  options: ImportOptions,
): Pick<LabelImport, 'added' | 'changed' | 'unchanged' | 'replaced'> {
  const counts = { added: 0, changed: 0, unchanged: 0 };
  const replaced: Label[] = [];
  const problems: Problem[] = [];
  for (const [key, row] of answers) {
    const { rater, id, passed, note } = row;
    const earlier = labels.get(key);
    const isUnchanged = earlier?.passed === passed && joinNotes(earlier.note, note) === earlier.note;
    counts[isUnchanged ? 'unchanged' : earlier ? 'changed' : 'added']++;
    if (isUnchanged) continue;
    if (earlier?.passed === !passed) {
      const refusal = whyNotReplace(earlier, row, options);
      if (refusal) problems.push(row.problem(refusal));
      replaced.push(earlier);
    }
    setJoiningNotes(labels, markCorrection({ rater, id, passed, note }, earlier));
  }
  throwIfAny(problems);
  return { ...counts, replaced };
}

function whyNotReplace(earlier: Label, { isUnnamed }: FilledRow, { replace }: ImportOptions): string | undefined {
  if (isUnnamed) {
    return `An earlier sheet with no rater gave the other answer. Name the rater, or give --rater ${UNNAMED} to replace that answer.`;
  }
  if (!earlier.corrected || replace) return undefined;
  return `${earlier.rater} has corrected this answer to ${earlier.passed ? 'yes' : 'no'}, so the sheet may be an old one. Correct the row, or give --replace.`;
}

function throwIfAny(problems: Problem[]): void {
  if (problems.length === 0) return;
  const rest = problems.length > MAX_PROBLEMS ? `${problems.length - MAX_PROBLEMS} more rows have problems. ` : '';
  throw new InputError([...problems.slice(0, MAX_PROBLEMS), { message: `${rest}Nothing was imported.` }]);
}
