import { countOf, range } from '../../format/numbers.ts';
import { lines, paint, paragraphs, section } from '../../format/terminal.ts';
import { shorten } from '../../redact/cut.ts';
import { counted } from '../../util/text.ts';
import { showCommand } from '../metrics/index.ts';
import { outcomeText, renderEvent } from '../runs/index.ts';
import { rateText } from '../summary/index.ts';
import type { Forked, ForkReport } from './fork.ts';
import type { Branch } from './forker.ts';
import type { SearchReport } from './search.ts';

const MATCH_ADVICE = 'For an agent that samples its words, --match calls compares only its tool calls.';

export function renderFork(report: ForkReport): string {
  const { completion, turn, say, branches, runId, from, stoppedBecause } = report;
  const apart = branches.filter(({ departure }) => departure);
  const headline =
    completion.of > 0
      ? `${paint('bold', `${countOf(completion)} branches passed`)} from turn ${turn} (${rateText(completion)}).`
      : paint('bold', `No branch reached turn ${turn} on the recorded path and got a verdict.`);
  const row = ({ replicate, passed, ending, turns, reasons, departure }: Branch): string[] => [
    `replicate ${replicate}`,
    outcomeText(passed),
    `${ending} at turn ${turns}`,
    paint('dim', departure ? `turn ${departure.turn}: ${departure.reason}` : shorten(reasons[0] ?? '', 110)),
  ];
  return paragraphs(
    lines(
      headline,
      describeSetting(report),
      say !== undefined && `The user said instead: ${shorten(say, 200)}`,
      stoppedBecause && paint('yellow', `Stopped: ${stoppedBecause}`),
    ),
    section('Branches', branches.filter(({ departure }) => !departure).map(row)),
    section(`Set apart: ${apart.length} left the recorded path`, apart.map(row)),
    paint(
      'dim',
      lines(
        apart.some(({ departure }) => departure?.kind === 'words') && MATCH_ADVICE,
        `Read one with: ${showCommand(runId, { scenario: from.scenario, replicate: branches[0]?.replicate ?? 0 })}`,
      ),
    ),
  );
}

export function renderSearch(report: SearchReport): string {
  const { probes, turn, events, stoppedBecause, walked } = report;
  const rows = probes.map((probe) => [
    `turn ${probe.turn}`,
    countOf(probe.saved),
    paint('dim', probe.saved.of > 0 ? `95% interval ${range(probe.saved.interval, probe.saved.of)}` : ''),
    probe.setApart > 0 ? `${probe.setApart} set apart` : '',
    probe.turn === turn ? paint('red', '← lost in this answer') : '',
  ]);
  return paragraphs(
    lines(
      findingText(report),
      describeSetting(report),
      stoppedBecause && paint('yellow', `Stopped: ${stoppedBecause}`),
    ),
    section('Branches that passed, when the agent answered afresh from', rows, Infinity),
    events.length > 0 && lines(paint('bold', 'As recorded'), ...events.map(renderEvent)),
    walked && probes.some(({ setApart, saved }) => setApart > saved.of) && paint('dim', MATCH_ADVICE),
  );
}

function findingText({ finding, turn, probes }: SearchReport): string {
  if (finding === 'undecided') return `${paint('bold', 'Undecided:')} no branch passed, but too few were counted.`;
  if (finding === 'never_saved') {
    return `${paint('bold', 'No branch passed, even from the first turn,')} so this was no bad luck in one answer. Try a changed agent with --system.`;
  }
  if (finding === 'likely')
    return `${paint('bold', `Most likely lost at turn ${turn},`)} but the counts do not settle it.`;
  const isSavedLater = probes.some((probe) => probe.turn > (turn ?? 0) && probe.saved.passed > 0);
  return paint('bold', `After turn ${turn} it could ${isSavedLater ? 'seldom' : 'no longer'} be saved.`);
}

function describeSetting({ from, system, walked, calls }: Forked): string {
  const recorded = `${from.scenario}, replicate ${from.replicate}, which ${from.passed === null ? 'is unscored' : from.passed ? 'passed' : 'failed'} after ${counted(from.turns, 'turn')}`;
  return paint(
    'dim',
    [recorded, system, `earlier turns ${walked ? 'walked through' : 'restored'}`, counted(calls, 'call')].join(' · '),
  );
}
