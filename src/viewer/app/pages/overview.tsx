import type { JSX } from 'preact';
import { type RunReport, scoredRateText } from '../../../features/summary/index.ts';
import { countOf, percent } from '../../../format/numbers.ts';
import { shorten } from '../../../redact/cut.ts';
import { counted, grouped } from '../../../util/text.ts';
import { links } from '../../links.ts';
import { ChecksCard, CostCard, EndingsCard, FailuresCard, SlicesCard, VariantRatesCard } from '../cards/breakdown.tsx';
import { GateCard } from '../cards/gate.tsx';
import { TrustCard } from '../cards/trust.tsx';
import { TurnCards } from '../cards/turns.tsx';
import { Facts, Notice, Notices, View } from '../parts/basics.tsx';
import { RatePlot } from '../plots/intervals.tsx';
import { titleCase } from '../text.ts';

const MAX_PASS_K = 5;

export function OverviewPage({ run }: { run: string }): JSX.Element {
  return (
    <View name="overview" input={{ run }}>
      {(overview) => {
        const { report, gate, problems } = overview;
        const isUnscoredLog = !report.simulatedUser && report.scored === 0;
        return (
          <>
            <Caveats {...report} />
            <Notices texts={problems} />
            <div class="pair">
              <Headline {...report} />
              {!isUnscoredLog && <GateCard gate={gate} />}
            </div>
            {!isUnscoredLog && <TrustCard {...overview} />}
            <TurnCards {...report.perTurn} />
            <div class="pair columns">
              <div>
                <FailuresCard {...report} />
                <ChecksCard {...report} />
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
      }}
    </View>
  );
}

function Headline(report: RunReport): JSX.Element {
  const {
    completion,
    scenarios,
    suiteSize,
    selection,
    replicates,
    simulatedUser: user,
    goal,
    resolution,
    anchored,
  } = report;
  const size = selection ? countOf({ passed: scenarios, of: suiteSize }) : grouped(scenarios);
  const passK = report.passK.slice(0, MAX_PASS_K);
  const figures: [string, string | false][] = [
    user
      ? ['Scenarios', replicates > 1 ? `${size} × ${replicates}` : size]
      : ['Conversations', grouped(report.planned)],
    user ? ['Users played by', user.model ?? user.provider] : ['Users', 'Real'],
    ['Goal met', goal.of > 0 && countOf(goal)],
    ['Each scenario is worth', goal.of > 0 && counted(Number((resolution * 100).toPrecision(2)), 'point')],
    ['From real traffic', anchored.scenarios > 0 && countOf({ passed: anchored.scenarios, of: anchored.of })],
    ["On the agent's word alone", goal.onWordsAlone > 0 && counted(goal.onWordsAlone, 'pass', 'passes')],
    [
      `pass^1 to pass^${passK.length}`,
      passK.length > 1 && passK.map((share) => percent(share, completion.of)).join(', '),
    ],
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
  const { runId, status, scored, unscored, planned, stoppedBecause, unscoredReasons, selection } = report;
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
      {status !== 'running' && status !== 'complete' && unscored > 0 && (
        <Notice>
          <b>{titleCase(status)}.</b>{' '}
          <a href={links.conversations(runId, { standing: 'unscored' })}>
            {countOf({ passed: unscored, of: planned })} conversations are unscored.
          </a>{' '}
          {stoppedBecause}
          {unscoredReasons.map(({ reason, count }) => (
            <p key={reason} class="note">
              {grouped(count)} × {shorten(reason, 300)}
            </p>
          ))}
        </Notice>
      )}
      {selection?.by_outcome && <Notice>These scenarios were picked by outcome, so the rate is biased.</Notice>}
    </>
  );
}
