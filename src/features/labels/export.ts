import { statSync } from 'node:fs';
import { relative } from 'node:path';
import { shorten } from '../../redact/cut.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { indexBy, REALISM } from '../metrics/index.ts';
import { readAnswersOf } from './answers.ts';
import { drawSample } from './draw-sample.ts';
import { joinNotes } from './join-notes.ts';
import { questionFor, type RatedLine, type RatingItem, ratingItems } from './rating-item.ts';
import { realismOf } from './realism.ts';
import { countAvailable } from './sample-size.ts';
import { samplePath } from './samples.ts';
import { type FilledRow, readAnswers } from './sheet-answers.ts';
import { checkSheetName, type SheetColumn, writeSheet } from './sheet-file.ts';

/** An Excel cell takes 32,767 characters. */
const MAX_CELL_LENGTH = 32_000;
const MAX_TOOL_LINE_LENGTH = 4000;
const SPEAKERS = { user: 'User', agent: 'Agent', tool: '[Tool]', backend: '[Backend]', visit: '[Later]' };

export interface ExportOptions {
  out: string;
  criterion?: string;
  sample?: number;
  /** Fills in the sheet's `rater` column. */
  rater?: string;
  minimumRealism?: number;
}

export interface LabelExport {
  out: string;
  criterion: string;
  question: string;
  /** The recorded sample, to be committed. */
  sampleFile: string;
  asked?: number;
  sampled: number;
  rows: number;
  /** The earlier runs that the sample was drawn from. */
  drawnFrom: string[];
  /** Set when a realism sample could not clear the minimum, even if all that is still unlabelled were realistic. */
  tooSmall?: { minimum: number; sampleNeeded: number; suiteSize: number };
}

/** Writes the run's sample as a sheet for one rater to fill in. It shows no one's labels. */
export async function exportLabels(run: StoredRun, options: ExportOptions): Promise<LabelExport> {
  const { out, rater = '' } = options;
  checkSheetName(out);
  await checkOverwrite(run.root, out);
  const sample = drawSample(run, options.criterion, options.sample);
  const { criterion } = sample;
  const { items, missing } = ratingItems(run.root, sample);
  const sampleFile = relative(run.root, samplePath(run.root, sample));
  if (items.length === 0) {
    const cause = `The sample is recorded in ${sampleFile}, and no run on this machine has its conversations.`;
    throw new InputError(`${cause} Export it where ${missing[0]?.run} is. If that run is lost, delete the sample.`);
  }
  const question = questionFor(criterion);
  await writeSheet(out, buildColumns(items, question, rater));
  const realism = criterion === REALISM ? realismOf(run, options.minimumRealism) : undefined;
  const tooSmall =
    realism && realism.sampleNeeded > realism.sampled
      ? {
          minimum: realism.minimum,
          sampleNeeded: realism.sampleNeeded,
          suiteSize: countAvailable(run, criterion),
        }
      : undefined;
  const drawnFrom = [...new Set(sample.items.map((item) => item.run))].filter((id) => id !== run.id);
  const counts = { asked: options.sample, sampled: sample.items.length, rows: items.length };
  return { out, criterion, question, sampleFile, ...counts, drawnFrom, tooSmall };
}

/** A file is replaced only if it is a sheet whose answers and notes are all imported. */
async function checkOverwrite(root: string, file: string): Promise<void> {
  if (!statSync(file, { throwIfNoEntry: false })?.size) return;
  const sheet = await readAnswers([file]).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
  });
  if (!sheet || sheet.blank + sheet.rows.length + sheet.problems.length === 0) {
    throw new InputError({ file, message: 'This file exists, and is not a sheet of labels. Give another --out.' });
  }
  const isImported = [...indexBy(sheet.rows, ({ rater }) => rater)].every(([rater, rows]) =>
    isStored(root, rater, rows),
  );
  if (isImported && sheet.problems.length === 0) return;
  // Another rater's equal answers do not show that these were imported.
  const message = sheet.rows.some(({ isUnnamed }) => isUnnamed)
    ? 'This sheet names no rater, so its answers or notes count as not imported. Import it and then delete it, or give another --out.'
    : 'This sheet has answers or notes that are not imported. Import it, or give another --out.';
  throw new InputError({ file, message });
}

function isStored(root: string, rater: string, rows: readonly FilledRow[]): boolean {
  const answerOf = readAnswersOf(root, rater);
  return rows.every(({ id, passed, note }) => {
    const stored = answerOf(id);
    return (passed === undefined || passed === stored.passed) && joinNotes(stored.note, note) === stored.note;
  });
}

function buildColumns(items: RatingItem[], question: string, rater: string): SheetColumn[] {
  const column = (name: string, width: number, cellOf: (item: RatingItem) => string | undefined): SheetColumn => ({
    name,
    width,
    cells: items.map((item) => cellOf(item) ?? ''),
  });
  const longColumns = [
    column('persona', 30, ({ persona }) => persona),
    column('goal', 30, ({ goal }) => goal),
    column('user_knows', 20, ({ knows }) => knows),
    column('later_visits', 30, ({ laterVisits }) => laterVisits.join('\n\n')),
    column('requirements', 30, ({ requirements }) => requirements.join('\n')),
    column('conversation', 100, ({ conversation }) => conversation.map(lineText).join('\n')),
    column('ending', 14, ({ ending }) => ending),
  ];
  return [
    column('id', 19, ({ id }) => id),
    column('scenario', 16, ({ scenario }) => scenario),
    column('replicate', 9, ({ replicate }) => String(replicate)),
    ...longColumns.flatMap(splitLongCells),
    column('question', 24, () => question),
    column('passed', 8, () => ''),
    column('rater', 12, () => rater),
    column('note', 30, () => ''),
  ];
}

/** Further lines of a message are indented, so that none can pose as another speaker. */
function lineText({ speaker, text }: RatedLine): string {
  const shown = speaker === 'tool' ? shorten(text, MAX_TOOL_LINE_LENGTH) : text;
  return `${SPEAKERS[speaker]}: ${shown.replace(/\r\n?|\n/g, '\n    ')}`;
}

/** Splits a column into as many as its longest cell needs. An empty column is dropped. */
function splitLongCells({ name, width, cells }: SheetColumn): SheetColumn[] {
  const longest = cells.reduce((most, cell) => Math.max(most, cell.length), 0);
  return Array.from({ length: Math.ceil(longest / MAX_CELL_LENGTH) }, (_, part) => ({
    name: part === 0 ? name : `${name}_${part + 1}`,
    width,
    cells: cells.map((cell) => cell.slice(part * MAX_CELL_LENGTH, (part + 1) * MAX_CELL_LENGTH)),
  }));
}
