import type { NextStep } from '../../command/command.ts';
import { someOf } from '../../format/some-of.ts';
import { lines, paint, paragraphs, section, table } from '../../format/terminal.ts';
import { shorten } from '../../redact/cut.ts';
import { counted } from '../../util/text.ts';
import { showCommand } from '../metrics/index.ts';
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
  const grid = scenarios
    .filter((scenario) => missedIn(scenario) > 0)
    .sort((a, b) => missedIn(b) - missedIn(a))
    .map(({ id, faults }) => [shorten(id, 40), ...faults.map(({ outcome }) => MARKS[outcome])]);
  const failing = scenarios.filter(({ passed }) => passed === false).map(({ id }) => id);
  // A conversation that fails may end before its checks come up.
  const idle = neverExercised.filter(({ scenario }) =>
    scenario ? !failing.includes(scenario) : failing.length < scenarios.length,
  );
  return paragraphs(
    renderHeadline(audit),
    faults.some(wasTried) &&
      table([
        ['Fault', 'Caught', 'Missed', 'Not applicable', 'Run'].map((name) => paint('bold', name)),
        ...faults.map(faultRow),
      ]),
    section(
      'Scenarios that miss a fault',
      grid.length > 0 ? [['', ...faults.map(({ fault }) => fault)], ...grid] : [],
      MAX_SCENARIOS,
    ),
    section(
      'Passed by an agent that does nothing',
      passedByDoingNothing.map((id) => [id]),
    ),
    section('Missed', groupedRows(audit, 'missed')),
    section(
      'Never exercised',
      idle.map(({ scenario = '', id, reason }) => [scenario, id, shorten(reason)]),
    ),
    section('Not applicable', groupedRows(audit, 'not_applicable')),
    section('Unscored', groupedRows(audit, 'unscored')),
    failing.length > 0 && `The agent already fails these, so they can catch nothing: ${someOf(failing)}.`,
  );
}

export function wasTried({ caught, missed }: MutationSummary): boolean {
  return caught + missed > 0;
}

export function auditSteps({ faults, scenarios, runId }: Audit): NextStep[] {
  const missed = faults.find(({ missed }) => missed > 0);
  const missing = scenarios.find(({ faults }) =>
    faults.some(({ fault, outcome }) => fault === missed?.fault && outcome === 'missed'),
  );
  const notPassing = scenarios.find(({ passed }) => passed === false);
  const show = (run: string, { id }: { id: string }): string => showCommand(run, { scenario: id, replicate: 0 });
  const steps: NextStep[] = [];
  if (missed?.runId && missing) steps.push(['Read a miss, then add a check for it', show(missed.runId, missing)]);
  if (notPassing) steps.push(['Read a failure without any fault', show(runId, notPassing)]);
  if (scenarios.some(({ passed }) => passed === null))
    steps.push(['See why some are unscored', `sparring show ${runId}`]);
  return steps.length > 0 ? steps : [['Check changes against this suite', 'sparring run --save-baseline']];
}

function renderHeadline({ faults, scenarios, system, runId, complete, stoppedBecause }: Audit): string {
  const named = (which: (fault: MutationSummary) => boolean): string =>
    faults.flatMap((fault) => (which(fault) ? fault.fault : [])).join(', ');
  const caught = faults.filter((fault) => fault.caught > 0).length;
  const slipped = named((fault) => fault.caught === 0 && fault.missed > 0);
  const untried = named((fault) => !wasTried(fault));
  const tried = faults.filter(wasTried).length;
  const headline = `The suite catches ${caught} of ${counted(tried, 'fault')}${untried && ' that could be tried'}.`;
  const passing = scenarios.filter(({ passed }) => passed).length;
  return lines(
    paint(
      slipped ? 'red' : 'bold',
      tried > 0
        ? headline
        : `No fault could be tried${passing === 0 ? ', because the agent passes no scenario as it is' : ''}.`,
    ),
    slipped && `No scenario catches: ${slipped}.`,
    tried > 0 && untried && `Not tried: ${untried}.`,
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
