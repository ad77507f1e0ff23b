// All that a rater's page is sent or can change. Nothing here may contain an automatic verdict or another rater's label.

import { readStandards } from '../../features/gate/index.ts';
import {
  assessSampleSize,
  drawSample,
  findSample,
  NO_RATINGS,
  questionFor,
  type RatingItem,
  ratingItems,
  readAnswersOf,
  readRatings,
  type SampleSize,
  type StoredAnswer,
  setLabel,
} from '../../features/labels/index.ts';
import { criterionNamed, listCriteria, REALISM } from '../../features/metrics/index.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { links, type OfRun } from '../links.ts';
import type { RunCache } from './run-cache.ts';

/** A question that raters can be asked about a run. */
export interface RatingQuestion extends SampleSize {
  criterion: string;
  question: string;
  /** How many this rater has labelled. */
  labelled: number;
}

export interface Progress extends RatingQuestion {
  runId: string;
  /** This rater's own, by the conversation's id. */
  answers: Partial<Record<string, StoredAnswer>>;
}

export interface Queue {
  items: RatingItem[];
  /** Sampled conversations that are in no run on this machine. */
  missing: number;
}

export function createRaterViews(cache: RunCache) {
  return {
    async questions({ run: name, rater = '' }: OfRun<'rater'>): Promise<RatingQuestion[]> {
      const run = cache.run(name);
      const progressOn = await readProgress(run, rater);
      return askableCriteria(run).map((criterion) => {
        const { answers: _answers, ...question } = progressOn(criterion);
        return question;
      });
    },
    async progress({ run: name, criterion = '', rater = '' }: OfRun<'criterion' | 'rater'>): Promise<Progress> {
      const run = cache.run(name);
      return (await readProgress(run, rater))(criterionNamed(criterion, askableCriteria(run)));
    },
    queue({ run, criterion = '' }: OfRun<'criterion'>): Queue {
      const sample = findSample(cache.run(run), criterion);
      if (!sample) throw new InputError(`No sample has been drawn for "${criterion}".`);
      const { items, missing } = ratingItems(cache.root, sample);
      return { items, missing: missing.length };
    },
  };
}

function askableCriteria(run: StoredRun): string[] {
  return listCriteria(run).filter((criterion) => criterion !== REALISM || run.manifest.simulated_user);
}

async function readProgress(run: StoredRun, rater: string): Promise<(criterion: string) => Progress> {
  const { minimumRealism } = await readStandards(run.root);
  const answerFor = readAnswersOf(run.root, rater);
  return (criterion) => {
    const sample = findSample(run, criterion);
    const answers = (sample?.items ?? []).map(({ id }) => [id, answerFor(id)] as const);
    const labelled = answers.filter(([, { passed }]) => passed !== undefined).length;
    // The size that realism needs shows how many others rejected, so a rater learns it only after their last answer.
    const ratings = criterion === REALISM && labelled === sample?.items.length ? readRatings(run.root) : NO_RATINGS;
    return {
      runId: run.id,
      criterion,
      question: questionFor(criterion),
      labelled,
      ...assessSampleSize(run, criterion, sample, ratings, minimumRealism),
      answers: Object.fromEntries(answers.filter(([, { version }]) => version)),
    };
  };
}

/** Where a rater begins: the queue that was named, or else the only one with a sample, or else the list. */
export function raterStart(run: StoredRun, criterion?: string): string {
  const known = askableCriteria(run);
  const [only, other] = criterion ? [criterionNamed(criterion, known)] : known.filter((one) => findSample(run, one));
  return only && !other ? links.queue(run.id, only) : links.questions(run.id);
}

type LabelInput = Record<'rater' | 'id', string> & Partial<Record<'passed' | 'note' | 'seen', string>>;

export function createRaterActions(cache: RunCache) {
  return {
    // The sample contains the verdicts, so it is not returned.
    draw: ({ run, criterion, size }: OfRun<'criterion' | 'size'>) =>
      void drawSample(cache.run(run), criterion, Number(size)),
    /** `seen` is the version of the answer that the page shows. Gives the answer that is stored afterwards. */
    label({ rater = '', id, passed, note, seen = '' }: LabelInput): { isSaved: boolean; answer: StoredAnswer } {
      return setLabel(cache.root, { rater, id, passed: parseAnswer(passed), note }, seen);
    },
  };
}

export function parseAnswer(text: string | undefined): boolean | undefined {
  if (text !== undefined && text !== 'yes' && text !== 'no') throw new InputError('An answer is yes or no.');
  return text === undefined ? undefined : text === 'yes';
}
