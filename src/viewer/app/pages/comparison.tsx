import type { JSX } from 'preact';
import type { Comparison } from '../../../features/compare/compare.ts';
import {
  caveatsOf,
  changeRows,
  factsOf,
  hasAlerts,
  notCompared,
  sliceRows,
  unpairedRows,
} from '../../../features/compare/render.ts';
import { breachRows } from '../../../features/summary/render.ts';
import type { RunList } from '../../data/runs.ts';
import { links } from '../../links.ts';
import { Flips } from '../cards/flips.tsx';
import { snapshot, useView } from '../data.ts';
import { go } from '../navigation.ts';
import { Badge, Card, Empty, Facts, Loaded, Notice, Select } from '../parts/basics.tsx';
import { runOption } from '../parts/frame.tsx';
import { Table } from '../parts/table.tsx';
import { DifferencePlot } from '../plots/intervals.tsx';
import { capital, titled } from '../text.ts';

const TONES = { better: 'good', worse: 'bad', undecided: 'plain' } as const;

interface Props {
  run: string;
  base?: string;
  scenario?: string;
}

export function ComparisonPage({ run, base: chosen, scenario }: Props): JSX.Element {
  return (
    <Loaded view={useView('runs', {})}>
      {(list) => {
        const base = chosen ?? snapshot?.base ?? usualBase(list, run);
        if (!base) {
          return (
            <Empty title="Nothing to compare with yet">
              Change the agent and make another run with <code>sparring run</code>.
            </Empty>
          );
        }
        const others = list.runs.filter(({ runId }) => runId !== run).map(runOption);
        const options = [...list.baselines.map((name) => [name, name] as const), ...others];
        return (
          <>
            {!snapshot && (
              <div class="filters">
                <span class="note">Compare with</span>
                <Select
                  label="Base"
                  value={base}
                  options={options}
                  onChange={(next) => go(links.comparison(run, next))}
                />
              </div>
            )}
            <Compared key={base} run={run} base={base} scenario={scenario} />
          </>
        );
      }}
    </Loaded>
  );
}

/** The run before this one, of the same suite if there is one. */
function usualBase({ runs, baselines }: RunList, run: string): string | undefined {
  const at = runs.findIndex(({ runId }) => run === 'latest' || runId.startsWith(run));
  const others = [...runs.slice(at + 1), ...runs.slice(0, Math.max(0, at)).reverse()];
  const alike = others.find(({ suiteDigest, kind }) => suiteDigest === runs[at]?.suiteDigest && kind !== 'filtered');
  return alike?.runId ?? baselines[0] ?? others[0]?.runId;
}

function Compared({ run, base, scenario }: Props & { base: string }): JSX.Element {
  return (
    <Loaded view={useView('comparison', { run, base })}>
      {(comparison) => (
        <>
          {caveatsOf(comparison).map((caveat) => (
            <Notice key={caveat}>{caveat}</Notice>
          ))}
          <Verdict comparison={comparison} />
          <Rows
            title="Critical checks broken"
            columns={['Check', 'Scenario', 'Because']}
            rows={breachRows(comparison.breaches)}
          />
          <Rows
            title="Changed scenarios"
            columns={['Scenario', 'Change', 'Fails because']}
            rows={changeRows(comparison.changes)}
          />
          <Flips run={run} base={base} comparison={comparison} chosen={scenario} />
          <Rows
            title="Turn by turn"
            columns={['Where they first differ', 'Verdict', 'Scenarios']}
            rows={turnRows(comparison)}
          />
          <Rows title="By tag" columns={['Tag', 'Verdict', 'Scenarios', 'Difference']} rows={sliceRows(comparison)} />
          <Rows title="Not paired" columns={['Because', 'Scenarios']} rows={unpairedRows(notCompared(comparison))} />
        </>
      )}
    </Loaded>
  );
}

function Verdict({ comparison }: { comparison: Comparison }): JSX.Element {
  const { verdict, sentence, pairs } = comparison;
  const [word = '', rest = ''] = sentence.split(/: (.*)/s);
  return (
    <section class="card verdict" aria-label="Verdict">
      <div>
        <h2>
          <b class={hasAlerts(comparison) ? 'bad' : TONES[verdict]}>{word}</b>{' '}
          <span>{rest.replace(/^(against|the|there) /, capital)}</span>
        </h2>
        {pairs > 0 && <DifferencePlot comparison={comparison} />}
      </div>
      <Facts rows={factsOf(comparison).map(([name, text]) => [name, text.replace(/ · (?=run )/, '\n')])} />
    </section>
  );
}

/** The first turn of each series at which the runs are known to differ. */
function turnRows({ perTurn }: Comparison): string[][] {
  const decided = perTurn?.tests.filter(({ verdict }) => verdict !== 'undecided') ?? [];
  return decided
    .filter(
      (test) => decided.find(({ series, verdict }) => series === test.series && verdict === test.verdict) === test,
    )
    .map(({ label, verdict, gained, lost, pairs }) => [
      capital(label),
      verdict,
      `gained ${gained}, lost ${lost} of ${pairs}`,
    ]);
}

function Rows({ title, columns, rows }: { title: string; columns: string[]; rows: string[][] }): JSX.Element | null {
  if (rows.length === 0) return null;
  const cell = (text: string, index: number): JSX.Element | string =>
    columns[index] === 'Verdict' ? <Badge tone={TONES[text as keyof typeof TONES]}>{titled(text)}</Badge> : text;
  return (
    <Card title={title}>
      <Table columns={columns} items={rows} cells={(row) => row.map(cell)} />
    </Card>
  );
}
