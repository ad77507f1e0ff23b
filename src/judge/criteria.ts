import type { Scenario } from '../scenario/scenario.ts';
import { digestText } from '../util/digest.ts';
import { splitWords } from '../util/words.ts';
import type { Rubric } from './config.ts';

const MAX_SLUG_LENGTH = 40;
const SYMBOL = /[^\p{L}\p{M}\p{N}\s.,'’"!?-]/u;

/** The answer for a turn that gives a rubric nothing to score. */
export const NOT_APPLICABLE = 'not applicable';

/** One thing that a judge decides: an `expect` line or a rubric. */
export type Criterion = {
  id: string;
  /** As the judge reads it. */
  wording: string;
  /** From worst to best. */
  answers: string[];
  /** The worst answer that passes. */
  passMark: string;
  /** It is asked of the last answer alone. */
  eachTurn?: true;
};

export function buildCriteria(
  { expect, tags }: Pick<Scenario, 'expect' | 'tags'>,
  rubrics: readonly Rubric[],
): Criterion[] {
  const applying = rubrics.filter((rubric) => !rubric.tags?.length || rubric.tags.some((tag) => tags.includes(tag)));
  const all = [...expect.map(fromExpectation), ...applying.map(fromRubric)];
  return [...new Map(all.map((criterion) => [criterion.id, criterion])).values()];
}

function fromExpectation(line: string): Criterion {
  const wording = `${line} (Is this true of the agent? Answer "yes" or "no".)`;
  return { id: `expect:${makeSlug(line)}`, wording, answers: ['no', 'yes'], passMark: 'yes' };
}

function fromRubric({ id, question, anchors, pass_mark, each_turn }: Rubric): Criterion {
  const scale = Object.entries(anchors).map(([score, anchor]) => `\n  "${score}": ${anchor}`);
  const wording = `${question} Answer with the score that fits best:${scale.join('')}`;
  const criterion = { id, wording, answers: Object.keys(anchors), passMark: String(pass_mark) };
  if (!each_turn) return criterion;
  const ofLast = `Judge only the agent's last answer, and quote from it. Earlier turns are context. ${wording}`;
  return {
    ...criterion,
    wording: `${ofLast}\n  "${NOT_APPLICABLE}": That answer had no occasion for this.`,
    eachTurn: true,
  };
}

/** From the line's own words, so that labels survive reordering. A digest is added where words or symbols are dropped. */
function makeSlug(line: string): string {
  const slug = splitWords(line.normalize('NFC')).join('_').replace(/['’]/g, '');
  if (slug.length <= MAX_SLUG_LENGTH && !SYMBOL.test(line)) return slug;
  const start = slug.length > MAX_SLUG_LENGTH ? slug.slice(0, MAX_SLUG_LENGTH - 4).replace(/_[^_]*$/, '') : slug;
  return `${start.toWellFormed()}_${digestText(line.normalize('NFC')).slice(0, 4)}`;
}
