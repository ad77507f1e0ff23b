import { InputError, type Problem } from '../../util/errors.ts';
import { changeLabels, type Labels, labelKey, raterKey } from './label-store.ts';
import { readSamples } from './sample-store.ts';
import { readAnswers, type SheetAnswer, UNNAMED } from './sheet-answers.ts';

const MAX_PROBLEMS = 50;

export interface LabelImport {
  added: number;
  /** A rater's earlier answer or note was replaced. */
  changed: number;
  unchanged: number;
  /** Rows with nothing under `passed`. */
  blank: number;
  raters: string[];
  criteria: string[];
}

/** Reads filled-in sheets into the project's labels: all of them, or none. `rater` is for rows that name no one. */
export async function importLabels(root: string, files: readonly string[], rater?: string): Promise<LabelImport> {
  const { answers, blank, problems } = await readAnswers(files, rater);
  const criterionOf = new Map(
    readSamples(root).flatMap(({ items, criterion }) => items.map(({ id }) => [id, criterion] as const)),
  );
  const fresh = new Map<string, SheetAnswer>();
  for (const answer of answers) {
    const { label, problem } = answer;
    const key = labelKey(label);
    if (!criterionOf.has(label.id)) {
      const cause = label.id ? 'No sample in labels/samples has this id.' : 'The id is missing.';
      problems.push(problem(`${cause} Leave the ids as they were exported, and commit the sample with the project.`));
    } else if (fresh.get(key)?.label.passed === !label.passed) {
      problems.push(
        problem(`The rater "${label.rater}" answers both yes and no. Keep one row, or name the other rater.`),
      );
    }
    fresh.set(key, answer);
  }
  refuse(problems);
  const counts = fresh.size > 0 ? changeLabels(root, (labels) => merge(fresh, labels)) : merge(fresh, new Map());
  return {
    ...counts,
    blank,
    raters: [...new Map(answers.map(({ label }) => [raterKey(label.rater), label.rater])).values()].sort(),
    criteria: [...new Set(answers.flatMap(({ label }) => criterionOf.get(label.id) ?? []))].sort(),
  };
}

function merge(fresh: Map<string, SheetAnswer>, labels: Labels): Pick<LabelImport, 'added' | 'changed' | 'unchanged'> {
  const counts = { added: 0, changed: 0, unchanged: 0 };
  const problems: Problem[] = [];
  for (const [key, { label, isUnnamed, problem }] of fresh) {
    const earlier = labels.get(key);
    const isSameAnswer = earlier?.passed === label.passed;
    if (earlier && !isSameAnswer && isUnnamed) {
      const advice = `Name the rater, or give --rater ${UNNAMED} to replace that answer.`;
      problems.push(problem(`An earlier sheet with no rater gave the other answer. ${advice}`));
    }
    const isUnchanged = isSameAnswer && (label.note === undefined || label.note === earlier?.note);
    counts[isUnchanged ? 'unchanged' : earlier ? 'changed' : 'added']++;
    if (!isUnchanged) labels.set(key, label);
  }
  refuse(problems);
  return counts;
}

function refuse(problems: Problem[]): void {
  if (problems.length === 0) return;
  const rest = problems.length > MAX_PROBLEMS ? `${problems.length - MAX_PROBLEMS} more rows have problems. ` : '';
  throw new InputError([...problems.slice(0, MAX_PROBLEMS), { message: `${rest}Nothing was imported.` }]);
}
