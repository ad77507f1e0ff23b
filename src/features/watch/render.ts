import { passedText } from '../../format/numbers.ts';
import { paint, section, table } from '../../format/terminal.ts';
import { shorten } from '../../redact/cut.ts';
import { type Flip, hasFlipped } from './outcomes.ts';

const MAX_NAMED = 3;
const WORDS = {
  passed: ['green', 'passes'],
  failed: ['red', 'fails'],
  unscored: ['yellow', 'unscored'],
} as const;

export function renderChange(files: readonly string[]): string {
  const more = files.length > MAX_NAMED ? ` and ${files.length - MAX_NAMED} more` : '';
  return `\n${paint('bold', `Changed: ${files.slice(0, MAX_NAMED).join(', ')}${more}`)}`;
}

/** One scenario, as soon as it is over. */
export function renderResult(flip: Flip): string {
  return table([flipRow(flip)], '  ');
}

export function renderFlips(flips: readonly Flip[]): string {
  // What broke must not be pushed out of the list by what was mended.
  const worstFirst = flips.toSorted(
    (a, b) => Number(a.after?.status === 'passed') - Number(b.after?.status === 'passed'),
  );
  return flips.length > 0
    ? section('Flipped since the last run', worstFirst.map(flipRow), 20)
    : 'Nothing flipped since the last run.';
}

function flipRow(flip: Flip): string[] {
  const { id, before, after } = flip;
  if (!after) return [paint('yellow', 'removed'), id, `was ${before?.status}`];
  const [style, word] = WORDS[after.status];
  const label = before ? `${hasFlipped(flip) ? 'now' : 'still'} ${word}` : `new, ${word}`;
  const details = [
    after.of > 1 && `${passedText(after, 0)}${before && hasFlipped(flip) ? `, was ${passedText(before, 0)}` : ''}`,
    before && before.identity !== after.identity && 'the scenario was edited',
    after.reason && shorten(after.reason, 140),
  ];
  return [paint(style, label), id, details.filter(Boolean).join('; ')];
}
