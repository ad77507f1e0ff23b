import type { JSX } from 'preact';
import { scoredRateText } from '../../../features/summary/render.ts';
import type { RunReport } from '../../../features/summary/run-report.ts';
import { countOf, percent } from '../../../format/numbers.ts';
import { counted, shorten } from '../../../util/text.ts';
import { links } from '../../links.ts';
import { ChecksCard, CostCard, EndingsCard, FailuresCard, SlicesCard, VariantRatesCard } from '../cards/breakdown.tsx';
import { GateCard } from '../cards/gate.tsx';
import { TrustCard } from '../cards/trust.tsx';
import { TurnCards } from '../cards/turns.tsx';
import { useView } from '../data.ts';
import { Loaded, Notice } from '../parts/basics.tsx';
import { RatePlot } from '../plots/intervals.tsx';
import { titled, whole } from '../text.ts';

const MAX_PASS_K = 5;

export function OverviewPage({ run }: { run: string }): JSX.Element {
  return (
    <Loaded view={useView('overview', { run })}>
      {(overview) => {
        const { report, gate, problems } = overview;
        const isBareLog = !report.simulatedUser && report.scored === 0;
        return (
          <>
            <Caveats run={run} report={report} />
            {problems.map((problem) => (
              <Notice key={problem}>{problem}</Notice>
            ))}
            <div class="pair">
              <Headline report={report} />
              {!isBareLog && <GateCard gate={gate} />}
            </div>
            {!isBareLog && <TrustCard run={run} overview={overview} />}
            <TurnCards profile={report.perTurn} />
            <div class="pair columns">
              <div>
                <FailuresCard run={run} report={report} />
                <ChecksCard run={run} report={report} />
              </div>
              <div>
                <EndingsCard run={run} report={report} />
                <SlicesCard run={run} report={report} />
              </div>
            </div>
            <VariantRatesCard report={report} />
            <CostCard cost={report.cost} />
          </>
        );
      }}
    </Loaded>
  );
}

function Headline({ report }: { report: RunReport }): JSX.Element {
  const { completion, scenarios, suiteSize, selection, replicates, simulatedUser: user, goal, resolution } = report;
  const size = selection ? countOf({ passed: scenarios, of: suiteSize }) : whole(scenarios);
  const passK = report.passK.slice(0, MAX_PASS_K);
  const figures = [
    user ? ['Scenarios', replicates > 1 ? `${size} × ${replicates}` : size] : ['Conversations', whole(report.planned)],
    user ? ['Users played by', user.model ?? user.provider] : ['Users', 'Real'],
    goal.of > 0 && ['Goal met', countOf(goal)],
    goal.of > 0 && ['One scenario', counted(Number((resolution * 100).toPrecision(2)), 'point')],
    report.anchored.scenarios > 0 && [
      'From real traffic',
      countOf({ passed: report.anchored.scenarios, of: report.anchored.of }),
    ],
    goal.onWordsAlone > 0 && ["On the agent's word alone", counted(goal.onWordsAlone, 'pass', 'passes')],
    passK.length > 1 && [
      `pass^1 to pass^${passK.length}`,
      passK.map((share) => percent(share, completion.of)).join(', '),
    ],
  ].flatMap((figure) => (figure ? [figure] : []));
  return (
    <section class="card headline" aria-label="Result">
      {completion.of > 0 ? (
        <>
          <div>
            <h2>
              <b>{countOf({ passed: completion.passed, of: report.planned })}</b> passed
              {report.unscored > 0 && `, ${whole(report.unscored)} unscored`}
            </h2>
            <p class="note">{scoredRateText(report)}</p>
          </div>
          <RatePlot rate={completion} />
        </>
      ) : (
        <div>
          <h2>No conversation has a verdict</h2>
          <a href={links.conversations(report.runId)}>Read the conversations</a>
        </div>
      )}
      <dl class="figures">
        {figures.map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

/** All that keeps the count from being the whole story. */
function Caveats({ run, report }: { run: string; report: RunReport }): JSX.Element {
  const { status, scored, unscored, planned, stoppedBecause, unscoredReasons, selection } = report;
  return (
    <>
      {status === 'running' && (
        <div class="notice going" role="status">
          <span>
            <b>Running.</b> {countOf({ passed: scored, of: planned })} conversations are scored.
          </span>
          <progress value={scored} max={planned} />
        </div>
      )}
      {status !== 'running' && status !== 'complete' && unscored > 0 && (
        <Notice>
          <b>{titled(status)}.</b>{' '}
          <a href={links.conversations(run, { standing: 'unscored' })}>
            {countOf({ passed: unscored, of: planned })} conversations are unscored.
          </a>{' '}
          {stoppedBecause}
          {unscoredReasons.map(({ reason, count }) => (
            <p key={reason} class="note">
              {whole(count)} × {shorten(reason, 300)}
            </p>
          ))}
        </Notice>
      )}
      {selection?.by_outcome && <Notice>These scenarios were picked by outcome, so the rate is biased.</Notice>}
    </>
  );
}
