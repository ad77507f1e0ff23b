import { lines, paint, paragraphs } from '../../format/terminal.ts';
import { shorten } from '../../util/text.ts';
import { renderCost } from '../cost/render.ts';
import type { Diagnosis } from './diagnosis.ts';
import type { FailureGroup } from './failures.ts';
import { endingsText, renderAdherence } from './render-turns.ts';
import { type AdherenceTurn, type TurnProfile, timesBroken } from './turn-profile.ts';

const MAX_GROUPS = 6;
/** Fewer breaches than this make no pattern, and the failure groups name them already. */
const MIN_BREACHES = 3;
const MAX_BREACH_ROWS = 5;

export function renderDiagnosis({ failureGroups, perTurn, cost }: Diagnosis): string {
  return paragraphs(renderFailures(failureGroups), renderWorstCheck(perTurn), renderCost(cost));
}

function renderFailures(groups: readonly FailureGroup[]): string {
  const [largest] = groups;
  if (!largest) return '';
  const width = String(largest.count).length;
  const shown = groups.slice(0, MAX_GROUPS).flatMap((group) => {
    const { scenario, replicate, turn, reason } = group.example;
    const place = [scenario, replicate > 0 && `replicate ${replicate}`, turn !== undefined && `turn ${turn}`];
    const example = `${place.filter(Boolean).join(', ')}${reason ? `: ${shorten(reason, 140)}` : ''}`;
    return [
      `  ${String(group.count).padStart(width)}  ${titleOf(group)}`,
      `${' '.repeat(width + 4)}${paint('dim', example)}`,
    ];
  });
  const rest = groups.length - MAX_GROUPS;
  return lines(
    paint('bold', 'Failures by cause'),
    ...shown,
    rest > 0 && `  ${paint('dim', `and ${rest} more; --json has them all`)}`,
  );
}

function titleOf({ cause, name, endings }: FailureGroup): string {
  if (cause === 'check') return `broke ${shorten(name, 80)}`;
  return cause === 'goal' ? `goal lacks ${name} (ended: ${endingsText(endings)})` : `ended ${name}`;
}

/** The check that is broken most, on the axis where its breaches lie closest together, at the turns that matter. */
function renderWorstCheck({ adherence: [worst] }: TurnProfile): string {
  if (!worst || timesBroken(worst) < MIN_BREACHES) return '';
  const breaches = (rows: AdherenceTurn[]): AdherenceTurn[] =>
    rows.filter(({ broken }) => broken > 0).sort((a, b) => b.broken - a.broken);
  const [byTurn, sinceStated] = [breaches(worst.byTurn), breaches(worst.sinceStated)];
  const isSharperSince = (sinceStated[0]?.broken ?? 0) > (byTurn[0]?.broken ?? 0);
  const shown = (isSharperSince ? sinceStated : byTurn).slice(0, MAX_BREACH_ROWS).map(({ turn }) => turn);
  shown.push(Math.min(...shown) - 1);
  return lines(
    renderAdherence(worst, isSharperSince ? 'sinceStated' : 'byTurn', ({ turn }) => shown.includes(turn)),
    paint('dim', '  Every turn and check: sparring show --turns'),
  );
}
