import type { JSX } from 'preact';
import { listingText, type RunListing } from '../../../features/runs/index.ts';
import { percent } from '../../../format/numbers.ts';
import { capitalize, counted } from '../../../util/text.ts';
import { links } from '../../links.ts';
import { useView } from '../data.ts';
import { replace, useRowKeys } from '../navigation.ts';
import { Card, Empty, Notices, Select, View } from '../parts/basics.tsx';
import { Frame, RunBadges } from '../parts/frame.tsx';
import { type Column, Table } from '../parts/table.tsx';
import { Trend } from '../plots/trend.tsx';
import { shortId, timeText } from '../text.ts';

const COLUMNS: Column<RunListing>[] = [
  [
    'System',
    (run) => (
      <>
        <a class="cover" data-row href={links.run(run.runId)}>
          {run.system}
        </a>
        <RunBadges {...run} />
      </>
    ),
  ],
  ['Result', (run) => capitalize(listingText(run))],
  [
    <span key="share" class="visually-hidden">
      Share
    </span>,
    // Of a part of a run, the share would mislead.
    ({ passed, scored, planned }) => scored > 0 && scored === planned && percent(passed / scored, scored),
    'number wide muted',
  ],
  ['Users', (run) => run.simulatedUser ?? 'real', 'wide muted'],
  ['Suite', (run) => <code>{run.suiteDigest.slice(0, 8)}</code>, 'wide muted'],
  ['Started', (run) => timeText(run.created), 'muted tight'],
  ['Run', (run) => <code>{shortId(run.runId)}</code>, 'wide muted tight'],
];

export function RunsPage({ suite }: { suite?: string }): JSX.Element {
  useRowKeys();
  return (
    <Frame title="Runs">
      <View name="runs" input={{}}>
        {({ project, runs, unreadable }) => (
          <>
            <div class="heading">
              <h1>{project}</h1>
              <p class="note">{counted(runs.length, 'run')}</p>
            </div>
            <Notices texts={unreadable} />
            {runs.length === 0 ? (
              <Empty title="No runs yet">
                Make one with <code>sparring run</code>, and it will appear here as it goes.
              </Empty>
            ) : (
              <>
                <TrendCard runs={runs} chosen={suite} />
                <Table columns={COLUMNS} items={runs} list={{ name: 'runs', keyOf: (run) => run.runId }} />
              </>
            )}
          </>
        )}
      </View>
    </Frame>
  );
}

function TrendCard({ runs, chosen }: { runs: RunListing[]; chosen?: string }): JSX.Element | null {
  const suites = [
    ...new Set(
      runs.filter(({ scored, simulatedUser }) => scored > 0 && simulatedUser).map(({ suiteDigest }) => suiteDigest),
    ),
  ];
  const suite = chosen ?? suites[0] ?? '';
  const { data: trend } = useView('trend', { suite });
  if (!trend || suites.length === 0) return null;
  const leftOut =
    trend.leftOut > 0 ? ` Left out: ${counted(trend.leftOut, 'run')} with scenarios missing or unscored.` : '';
  const options = suites.map((digest) => [digest, `Suite ${digest.slice(0, 8)}`] as const);
  return (
    <Card
      title="Trend"
      note={`The share that passed in each whole run, with its 95% interval. A line joins runs that can be compared.${leftOut}`}
      tools={
        suites.length > 1 && (
          <Select label="Suite" value={suite} options={options} onChange={(next) => replace(links.runs(next))} />
        )
      }
    >
      {trend.points.length > 0 ? <Trend {...trend} /> : <p class="note">No run covers this whole suite.</p>}
    </Card>
  );
}
