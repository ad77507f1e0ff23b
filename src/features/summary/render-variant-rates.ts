import { gapText } from '../../format/gap.ts';
import { countOf, percent } from '../../format/numbers.ts';
import { paint, paragraphs, section } from '../../format/terminal.ts';
import { shorten } from '../../util/text.ts';
import type { Rate } from '../metrics/completion.ts';
import { rateText } from './render.ts';
import type { VariantRates } from './variant-rates.ts';

export function renderVariantRates({ hardness }: VariantRates): string {
  if (!hardness) return '';
  const { cooperative, adversarial, kinds } = hardness;
  const row = (name: string, rate: Rate): string[] =>
    rate.of > 0 ? [name, countOf(rate), paint('dim', rateText(rate))] : [name, 'none'];
  return paragraphs(
    section('Harder variants', [
      row('Cooperative', cooperative),
      row('Adversarial', adversarial),
      ['Paired gap', '', gapText(adversarial.gap)],
    ]),
    section(
      'By kind, against the same scenarios without the challenge',
      kinds.map((rate) => [
        shorten(rate.kind, 50),
        countOf(rate),
        percent(rate.passed / rate.of, rate.of),
        paint('dim', gapText(rate.gap)),
      ]),
    ),
  );
}
