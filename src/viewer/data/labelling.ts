// All that a rater's page is sent. Nothing here may contain an automatic verdict or another rater's label.

import { readStandards } from '../../features/gate/index.ts';
import {
  computeRealism,
  drawSample,
  findSample,
  type Label,
  labelKey,
  questionFor,
  type RatingItem,
  ratingItems,
  readLabels,
  removeLabel,
  setLabel,
} from '../../features/labels/index.ts';
import { listCriteria, REALISM, USUAL_SAMPLE } from '../../features/metrics/index.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import type { RunCache } from './run-cache.ts';

export type OwnLabel = Pick<Label, 'passed' | 'note'>;

/** A question that raters can be asked about a run. */
export interface RatingQuestion {
  criterion: string;
  question: string;
  /** 0 until a sample is drawn. */
  sampled: number;
  /** How many this rater has labelled. */
  labelled: number;
  usualSize: number;
}

export interface Queue {
  question: string;
  items: RatingItem[];
  /** This rater's labels, in the order of the items. */
  labels: (OwnLabel | null)[];
  /** Sampled conversations that are in no run on this machine. */
  missing: number;
}

export async function listQuestions(run: StoredRun, rater: string): Promise<RatingQuestion[]> {
  const { minimumRealism } = await readStandards(run.root);
  // A smaller sample could not clear the minimum, whatever its labels.
  const { sampleNeeded } = computeRealism({ items: [], sizes: [] }, new Map(), minimumRealism);
  const labels = readLabels(run.root);
  const criteria = listCriteria(run).filter((criterion) => criterion !== REALISM || run.manifest.simulated_user);
  return criteria.map((criterion) => {
    const items = findSample(run, criterion)?.items ?? [];
    return {
      criterion,
      question: questionFor(criterion),
      sampled: items.length,
      labelled: items.filter(({ id }) => labels.has(labelKey({ rater, id }))).length,
      usualSize: criterion === REALISM ? Math.max(USUAL_SAMPLE.realism, sampleNeeded) : USUAL_SAMPLE.calibration,
    };
  });
}

export function readQueue(run: StoredRun, criterion: string, rater: string): Queue {
  const sample = findSample(run, criterion);
  if (!sample) throw new InputError(`No sample has been drawn for "${criterion}".`);
  const { items, missing } = ratingItems(run.root, sample);
  const labels = readLabels(run.root);
  return {
    question: questionFor(criterion),
    items,
    labels: items.map(({ id }) => {
      const own = labels.get(labelKey({ rater, id }));
      return own ? { passed: own.passed, note: own.note } : null;
    }),
    missing: missing.length,
  };
}

export type Actions = ReturnType<typeof createActions>;

/** All that the page can change. */
export function createActions(cache: RunCache) {
  return {
    // The sample contains the verdicts, so it is not returned.
    draw: ({ run, criterion, size }: Record<'run' | 'criterion' | 'size', string>) =>
      void drawSample(cache.run(run), criterion, Number(size)),
    label({ rater, id, passed, note }: Omit<Label, 'passed'> & { passed: string }) {
      if (passed !== 'yes' && passed !== 'no') throw new InputError('A label needs `passed`, as yes or no.');
      setLabel(cache.root, { rater, id, passed: passed === 'yes', note });
    },
    unlabel: ({ rater = '', id }: Pick<Label, 'rater' | 'id'>) => void removeLabel(cache.root, { rater, id }),
  };
}
