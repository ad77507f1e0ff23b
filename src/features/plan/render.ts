import { lines, paint, paragraphs, table } from '../../format/terminal.ts';
import { counted, grouped } from '../../util/text.ts';
import type { SuitePlan } from './plan.ts';

export function renderSuitePlan(plan: SuitePlan): string {
  const { effect, power, rate, rateFrom, otherRate, discordance, discordanceFrom, paired, pairedAtBest } = plan;
  const atBest = pairedAtBest < paired ? `; ${grouped(pairedAtBest)} if none flipped against the change` : '';
  const isAssumed = [rateFrom, discordanceFrom].includes('assumed');
  return paragraphs(
    lines(
      paint('bold', `To detect a change of ${counted(inPoints(effect), 'point')} ${inPoints(power)}% of the time:`),
      table(
        [
          [
            'Paired',
            counted(paired, 'scenario'),
            paint('dim', `${inPoints(discordance)}% flip between runs (${discordanceFrom})${atBest}`),
          ],
          [
            'Independent',
            `${counted(plan.independent, 'scenario')} for each version`,
            paint('dim', `${inPoints(rate)}% (${rateFrom}) against ${inPoints(otherRate)}%`),
          ],
        ],
        '  ',
      ),
    ),
    lines(
      reachText(plan),
      isAssumed && paint('dim', 'To replace the assumed figures, make two runs or give --rate and --discordance.'),
    ),
  );
}

function reachText({ scenarios, smallestEffect }: SuitePlan): string | undefined {
  if (scenarios === undefined) return undefined;
  const suite = `A suite of ${counted(scenarios, 'scenario')}`;
  return smallestEffect
    ? `${suite} detects a change of ${counted(inPoints(smallestEffect), 'point')} or more, when paired.`
    : `${suite} is too small to detect any change: it takes six that flip the same way.`;
}

function inPoints(share: number): number {
  return Number((share * 100).toFixed(1));
}
