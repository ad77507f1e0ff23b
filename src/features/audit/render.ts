import { someOf } from '../../format/some-of.ts';
import { lines, paint, paragraphs, section, table } from '../../format/terminal.ts';
import { counted, shorten } from '../../util/text.ts';
import type { Audit, MutationSummary } from './audit.ts';
import type { AuditOutcome } from './findings.ts';

const MAX_SCENARIOS = 60;
const MARKS: Record<AuditOutcome, string> = {
  caught: 'caught',
  missed: paint('red', 'MISSED'),
  not_applicable: paint('dim', 'n/a'),
  unscored: paint('yellow', 'unscored'),
};

export function renderAudit(audit: Audit): string {
  const { faults, scenarios, passedByDoingNothing, neverExercised } = audit;
  const missedIn = ({ faults }: Audit['scenarios'][number]): number =>
    faults.filter(({ outcome }) => outcome === 'missed').length;
  const passing = scenarios.filter(({ passed }) => passed).sort((a, b) => missedIn(b) - missedIn(a));
  const grid = passing.map(({ id, faults }) => [shorten(id, 40), ...faults.map(({ outcome }) => MARKS[outcome])]);
  const failing = scenarios.filter(({ passed }) => passed === false).map(({ id }) => id);
  const lookUp = faults.find(({ missed }) => missed > 0)?.runId;
  return paragraphs(
    renderHeadline(audit),
    table([
      ['Fault', 'Caught', 'Missed', 'Not applicable', 'Run'].map((name) => paint('bold', name)),
      ...faults.map(faultRow),
    ]),
    section('By scenario', grid.length > 0 ? [['', ...faults.map(({ fault }) => fault)], ...grid] : [], MAX_SCENARIOS),
    section(
      'Passed by an agent that does nothing',
      passedByDoingNothing.map((id) => [id]),
    ),
    section('Missed', groupedRows(audit, 'missed')),
    section(
      'Never exercised',
      neverExercised.map(({ scenario = '', id, reason }) => [scenario, id, shorten(reason)]),
    ),
    section('Not applicable', groupedRows(audit, 'not_applicable')),
    section('Unscored', groupedRows(audit, 'unscored')),
    failing.length > 0 && `The agent already fails these, so they can catch nothing: ${someOf(failing)}.`,
    lookUp && paint('dim', `Read a conversation with: sparring show ${lookUp} SCENARIO`),
  );
}

function renderHeadline({ faults, scenarios, system, runId, complete, stoppedBecause }: Audit): string {
  const named = (which: (fault: MutationSummary) => boolean): string =>
    faults.flatMap((fault) => (which(fault) ? fault.fault : [])).join(', ');
  const caught = faults.filter((fault) => fault.caught > 0).length;
  const slipped = named((fault) => fault.caught === 0 && fault.missed > 0);
  const untried = named((fault) => fault.caught + fault.missed === 0);
  const tried = faults.filter((fault) => fault.caught + fault.missed > 0).length;
  const headline = `The suite catches ${caught} of ${counted(tried, 'fault')}${untried && ' that could be tried'}.`;
  const passing = scenarios.filter(({ passed }) => passed).length;
  return lines(
    paint(slipped ? 'red' : 'bold', tried > 0 ? headline : 'No fault could be tried.'),
    slipped && `No scenario catches: ${slipped}.`,
    untried && `Not tried: ${untried}.`,
    paint(
      'dim',
      `${system} passes ${passing} of ${counted(scenarios.length, 'scenario')} without a fault · run ${runId}`,
    ),
    !complete && paint('yellow', `Incomplete: ${stoppedBecause ?? 'some conversations are unscored.'}`),
  );
}

function faultRow({ fault, caught, missed, not_applicable, runId = '' }: MutationSummary): string[] {
  return [fault, `${caught}`, paint(missed > 0 ? 'red' : 'dim', `${missed}`), `${not_applicable}`, paint('dim', runId)];
}

/** One row for each fault and what there is to say of it. */
function groupedRows({ scenarios }: Audit, wanted: AuditOutcome): string[][] {
  const groups = new Map<string, { fault: string; text: string; ids: string[] }>();
  for (const { id, faults } of scenarios.filter(({ passed }) => passed !== false)) {
    for (const { fault, did, reason } of faults.filter(({ outcome }) => outcome === wanted)) {
      const text = shorten(reason ?? did ?? '');
      const group = groups.get(fault + text) ?? { fault, text, ids: [] };
      group.ids.push(id);
      groups.set(fault + text, group);
    }
  }
  return [...groups.values()].map(({ fault, text, ids }) => [fault, `${text}: ${someOf(ids)}`]);
}
