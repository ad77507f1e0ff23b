import type { JSX } from 'preact';
import type { ConversationReport } from '../../../features/runs/index.ts';
import { faultsText, type RunReport } from '../../../features/summary/index.ts';
import { describeFault, isFaulted } from '../../../record/injected-fault.ts';
import type { FaultVerdict } from '../../../record/verdict.ts';
import { capitalize } from '../../../util/text.ts';
import { Card, Marked, type Tone } from '../parts/basics.tsx';
import { joinLines } from '../text.ts';

const OUTCOMES: Record<FaultVerdict['outcome'], [Tone, string]> = {
  fired: ['warn', 'Fired'],
  not_fired: ['plain', 'Did not fire'],
  undecided: ['warn', 'Could not fire'],
};

export function RunFaultsCard({ faults }: RunReport): JSX.Element | null {
  if (!faults) return null;
  return (
    <Card title="Injected faults" note="A pass that met no fault says nothing of how the agent copes.">
      <p>{capitalize(faultsText(faults))}.</p>
    </Card>
  );
}

/** What became of each of the scenario's faults. */
export function FaultsCard(props: { report: ConversationReport; linkTo(turn: number): string }): JSX.Element | null {
  const { record, result } = props.report;
  const faults = result.verdict?.faults ?? [];
  if (faults.length === 0) return null;
  const calls = record.events.filter(isFaulted);
  return (
    <Card title="Injected faults">
      <ul class="marked">
        {faults.map(({ tool, outcome, reason }, index) => {
          const [tone, name] = OUTCOMES[outcome];
          const first = calls.find(({ fault }) => fault.index === index);
          return (
            <li key={index}>
              <Marked tone={tone} label={name} title={tool}>
                {joinLines(first ? `${name}: ${describeFault(first.fault)}` : name, reason)}
              </Marked>
              {first && <a href={props.linkTo(first.turn)}>Turn {first.turn}</a>}
            </li>
          );
        })}
      </ul>
    </Card>
  );
}
