import type { ComponentChildren, JSX } from 'preact';
import type { GateReport } from '../../../features/gate/index.ts';
import {
  breachAlert,
  goalText,
  listRunCaveats,
  type RunReport,
  reliabilityText,
  resolutionLabel,
  resolutionText,
  scoredRateText,
} from '../../../features/summary/index.ts';
import { countOf } from '../../../format/numbers.ts';
import { grouped } from '../../../util/text.ts';
import type { Overview } from '../../data/overview.ts';
import { links } from '../../links.ts';
import {
  ChecksCard,
  CostCard,
  EndingsCard,
  FailuresCard,
  FlakyCard,
  SlicesCard,
  VariantRatesCard,
} from '../cards/breakdown.tsx';
import { RunFaultsCard } from '../cards/faults.tsx';
import { GateBadge, GateCard } from '../cards/gate.tsx';
import { TrustCard } from '../cards/trust.tsx';
import { TurnCards } from '../cards/turns.tsx';
import { useView } from '../data.ts';
import { Facts, Notice, Notices, View } from '../parts/basics.tsx';
import { Unfinished } from '../parts/unfinished.tsx';
import { RatePlot } from '../plots/intervals.tsx';

export function OverviewPage({ run }: { run: string }): JSX.Element {
  return (
    <View name="overview" input={{ run }}>
      {(overview) => <Sections key={overview.report.runId} {...overview} />}
    </View>
  );
}

function Sections(overview: Overview): JSX.Element {
  const { report, problems } = overview;
  // The full decision loads the project, which the rest of the page does not wait for.
  const checked = useView('gate', { run: report.runId });
  const gate = checked.error ? { problem: checked.error } : (checked.data ?? overview.gate);
  const isUnscoredLog = !report.simulatedUser && report.scored === 0;
  return (
    <>
      <Caveats {...report} />
      <Notices texts={problems} />
      <div class="pair">
        <Headline report={report} gate={gate.report} />
        <FailuresCard {...report} />
      </div>
      <FlakyCard {...report} />
      {!isUnscoredLog && <GateCard {...gate} />}
      {!isUnscoredLog && <TrustCard {...overview} />}
      <TurnCards {...report.perTurn} />
      <div class="pair columns">
        <div>
          <ChecksCard {...report} />
          <RunFaultsCard {...report} />
        </div>
        <div>
          <EndingsCard {...report} />
          <SlicesCard {...report} />
        </div>
      </div>
      <VariantRatesCard {...report} />
      <CostCard {...report.cost} />
    </>
  );
}

function Headline({ report, gate }: { report: RunReport; gate?: GateReport }): JSX.Element {
  const { completion, scenarios, suiteSize, selection, replicates, simulatedUser: user, goal, anchored } = report;
  const size = selection ? countOf({ passed: scenarios, of: suiteSize }) : grouped(scenarios);
  const figures: [string, ComponentChildren][] = [
    user
      ? ['Scenarios', replicates > 1 ? `${size} × ${replicates}` : size]
      : ['Conversations', grouped(report.planned)],
    user ? ['Users played by', user.model ?? user.provider] : ['Users', 'Real'],
    ['Goal met', goal.of > 0 && goalText(report)],
    [resolutionLabel(report), goal.of > 0 && resolutionText(report)],
    ['From real traffic', anchored.scenarios > 0 && countOf({ passed: anchored.scenarios, of: anchored.of })],
    ['Release gate', gate && <GateBadge key="gate" decision={gate.decision} />],
    ['Reliability', reliabilityText(report)],
  ];
  return (
    <section class="card headline" aria-label="Result">
      {completion.of > 0 ? (
        <>
          <div>
            <h2>
              <b>{countOf({ passed: completion.passed, of: report.planned })}</b> passed
              {report.unscored > 0 && `, ${grouped(report.unscored)} unscored`}
            </h2>
            <p class="note">{scoredRateText(report)}</p>
          </div>
          <RatePlot {...completion} />
        </>
      ) : (
        <div>
          <h2>No conversation is scored</h2>
          <a href={links.conversations(report.runId)}>Read the conversations</a>
        </div>
      )}
      <Facts layout="figures" rows={figures} />
    </section>
  );
}

/** Why the count may mislead. */
function Caveats(report: RunReport): JSX.Element {
  const {
    runId,
    status,
    scored,
    planned,
    breaches: [breach],
  } = report;
  return (
    <>
      {status === 'running' && (
        <div class="notice running" role="status">
          <span>
            <b>Running.</b> {countOf({ passed: scored, of: planned })} conversations are scored.
          </span>
          <progress value={scored} max={planned} />
        </div>
      )}
      {status !== 'running' && status !== 'complete' && <Unfinished run={runId} />}
      {breach && (
        <Notice tone="bad">
          {breachAlert(report)} <a href={links.conversation(breach.runId, breach)}>Read it</a>
        </Notice>
      )}
      <Notices texts={listRunCaveats(report)} />
    </>
  );
}
