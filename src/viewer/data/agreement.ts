// The raters' agreement and disagreements. Raters are not sent this, and whoever settles is sent no automatic verdict.

import { readStandards } from '../../features/gate/index.ts';
import {
  agreementText,
  disagreementVersion,
  findScope,
  labelStatus,
  questionFor,
  type RaterDisagreement,
  type RatingItem,
  ratingItems,
  readSamples,
  realismSentence,
  settleDisagreement,
} from '../../features/labels/index.ts';
import { REALISM } from '../../features/metrics/index.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { parseAnswer } from './labelling.ts';
import type { RunCache } from './run-cache.ts';

/** What the labels on one question say, as `labels status` has it. */
export interface Agreement {
  criterion: string;
  question: string;
  /** Whether the gate accepts them. */
  isEnough: boolean;
  summary: string;
  /** The raters' own kappa is too low, which settling cannot mend. */
  isTooWeak: boolean;
  disagreements: (RaterDisagreement & { version: string })[];
}

export function createAgreementViews(cache: RunCache) {
  return {
    agreement: ({ run }: { run: string }) => readAgreement(cache.run(run)),
    /** A calibration pools its samples, so the conversation may be another run's. */
    ratedItem({ run, criterion = '', id }: Record<'run' | 'criterion' | 'id', string>): RatingItem {
      const [item] = readSamples(cache.root, findScope(cache.run(run), criterion)).flatMap(
        (sample) => ratingItems(cache.root, { ...sample, items: sample.items.filter((one) => one.id === id) }).items,
      );
      if (!item) throw new InputError('No run on this machine has this conversation.');
      return item;
    },
  };
}

async function readAgreement(run: StoredRun): Promise<Agreement[]> {
  const { realism, calibrations } = labelStatus(run.root, { run, standards: await readStandards(run.root) });
  const about = (criterion: string, found: RaterDisagreement[]) => ({
    criterion,
    question: questionFor(criterion),
    disagreements: found.map((one) => ({ ...one, version: disagreementVersion(one) })),
  });
  return [
    ...realism
      .filter(({ coversRun, unlabelled, sampled }) => coversRun && unlabelled < sampled)
      .map((entry) => ({
        ...about(REALISM, entry.raterDisagreements),
        isEnough: entry.validated,
        isTooWeak: false,
        summary: realismSentence(entry),
      })),
    ...calibrations
      .filter(({ coversRun, raters }) => coversRun && raters > 0)
      .map((entry) => ({
        ...about(entry.criterion, entry.raterDisagreements),
        isEnough: entry.standing === 'calibrated',
        isTooWeak: entry.standing === 'raters_disagree',
        summary: `${entry.sentence}\nCalibration: ${agreementText(entry)}.`,
      })),
  ];
}

type SettleInput = Record<'by' | 'id' | 'seen', string> & Partial<Record<'passed' | 'note', string>>;

export function createAgreementActions(cache: RunCache) {
  return {
    settle: ({ by = '', id, passed, note, seen = '' }: SettleInput) =>
      void settleDisagreement(cache.root, { by, id, passed: parseAnswer(passed), note, seen }),
  };
}
