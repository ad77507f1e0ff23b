import type { JSX } from 'preact';
import type { RunListing } from '../../../features/runs/list.ts';
import { countOf, percent } from '../../../format/numbers.ts';
import { counted } from '../../../util/text.ts';
import { links } from '../../links.ts';
import { useView } from '../data.ts';
import { replace, useRowKeys } from '../navigation.ts';
import { Card, Empty, Loaded, Notice, Select } from '../parts/basics.tsx';
import { Frame, StatusBadges } from '../parts/frame.tsx';
import { useCapped } from '../parts/table.tsx';
import { Trend } from '../plots/trend.tsx';
import { moment, shortId } from '../text.ts';

export function RunsPage({ suite }: { suite?: string }): JSX.Element {
  return (
    <Frame title="Runs">
      <Loaded view={useView('runs', {})}>
        {({ project, runs, unreadable }) => (
          <>
            <div class="heading">
              <h1>{project}</h1>
              <p class="note">{counted(runs.length, 'run')}</p>
            </div>
            {unreadable.map((problem) => (
              <Notice key={problem}>{problem}</Notice>
            ))}
            {runs.length === 0 ? (
              <Empty title="No runs yet">
                Make one with <code>sparring run</code>, and it will appear here as it goes.
              </Empty>
            ) : (
              <>
                <TrendCard runs={runs} chosen={suite} />
                <RunTable runs={runs} />
              </>
            )}
          </>
        )}
      </Loaded>
    </Frame>
  );
}

function TrendCard({ runs, chosen }: { runs: RunListing[]; chosen?: string }): JSX.Element | null {
  const suites = [...new Set(runs.filter(({ scored }) => scored > 0).map(({ suiteDigest }) => suiteDigest))];
  const suite = chosen ?? suites[0] ?? '';
  const { data: points } = useView('trend', { suite });
  if (!points || suites.length === 0) return null;
  const options = suites.map((digest) => [digest, `Suite ${digest.slice(0, 8)}`] as const);
  return (
    <Card
      title="Trend"
      note="The share that passed in each run of the whole suite, with its 95% interval."
      tools={
        suites.length > 1 && (
          <Select label="Suite" value={suite} options={options} onChange={(next) => replace(links.runs(next))} />
        )
      }
    >
      {points.length > 0 ? <Trend points={points} /> : <p class="note">This suite has not been run whole.</p>}
    </Card>
  );
}

function RunTable({ runs }: { runs: RunListing[] }): JSX.Element {
  const [shown, more] = useCapped(runs, 50);
  useRowKeys();
  return (
    <div class="card flush">
      <table class="rows">
        <thead>
          <tr>
            <th>System</th>
            <th class="number">Passed</th>
            <th class="number wide" aria-label="Share" />
            <th class="wide">Users</th>
            <th class="wide">Suite</th>
            <th>Started</th>
            <th class="wide">Run</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((run) => (
            <tr key={run.runId}>
              <td>
                <a class="cover" data-row href={links.run(run.runId)}>
                  {run.system}
                </a>
                <StatusBadges listing={run} />
              </td>
              <td class="number">{run.scored > 0 ? countOf({ passed: run.passed, of: run.scored }) : 'No verdicts'}</td>
              <td class="number wide muted">{run.scored > 0 && percent(run.passed / run.scored, run.scored)}</td>
              <td class="wide muted">{run.simulatedUser ?? 'real'}</td>
              <td class="wide muted">
                <code>{run.suiteDigest.slice(0, 8)}</code>
              </td>
              <td class="muted tight">{moment(run.created)}</td>
              <td class="wide muted tight">
                <code>{shortId(run.runId)}</code>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </div>
  );
}
