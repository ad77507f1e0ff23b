import type { ComponentProps, JSX } from 'preact';
import {
  brokenCheckRows,
  type Comparison,
  changeRows,
  describeAlerts,
  describeAmounts,
  listCaveats,
  listFacts,
  notCompared,
  sliceRows,
  turnRows,
  unpairedRows,
  verdictText,
} from '../../../features/compare/index.ts';
import { breachRows } from '../../../features/summary/index.ts';
import { capitalize } from '../../../util/text.ts';
import type { Bases } from '../../data/bases.ts';
import { links } from '../../links.ts';
import { Flips } from '../cards/flips.tsx';
import { RowsCard, VERDICT_TONES } from '../cards/rows.tsx';
import { snapshot } from '../data.ts';
import { go } from '../navigation.ts';
import { Empty, Facts, LinkButton, Notice, Notices, Select, View } from '../parts/basics.tsx';
import { baseOptions } from '../parts/frame.tsx';
import { DifferencePlot } from '../plots/intervals.tsx';

interface Props {
  run: string;
  base?: string;
  scenario?: string;
}

export function ComparisonPage({ run, base: chosen, scenario }: Props): JSX.Element {
  const compared = (base: string): JSX.Element => (
    <View key={base} name="comparison" input={{ run, base }}>
      {(comparison) => <Sections run={run} base={base} comparison={comparison} chosen={scenario} />}
    </View>
  );
  if (snapshot) return compared(chosen ?? snapshot.base ?? '');
  return (
    <View name="bases" input={{ run }}>
      {(bases) => {
        const base = chosen ?? bases.suggested;
        const hasAny = bases.runs.length + bases.baselines.length > 0;
        return (
          <>
            {hasAny && <BasePicker run={run} base={base} scenario={scenario} {...bases} />}
            {base ? (
              compared(base)
            ) : (
              <Empty title={hasAny ? 'No other run pairs with this one' : 'Nothing to compare with yet'}>
                {hasAny && 'Choose one above to see why. '}
                Change the agent and make another run with <code>sparring run</code>.
              </Empty>
            )}
          </>
        );
      }}
    </View>
  );
}

function BasePicker({ run, base, scenario, runs, baselines }: Props & Bases): JSX.Element {
  const options = [...(base ? [] : [['', 'Choose a run'] as const]), ...baseOptions({ runs, baselines })];
  // A baseline has no conversations, so it cannot be the candidate.
  const other = base && runs.find(({ runId }) => runId.startsWith(base))?.runId;
  return (
    <div class="filters">
      <span class="note">Compare with</span>
      <Select
        label="Base"
        value={other || base}
        options={options}
        onChange={(next) => go(links.comparison(run, next))}
      />
      {other && <LinkButton to={links.comparison(other, run, scenario)}>Swap sides</LinkButton>}
    </div>
  );
}

function Sections(props: ComponentProps<typeof Flips>): JSX.Element {
  const { comparison } = props;
  return (
    <>
      <Notices texts={listCaveats(comparison)} />
      <Verdict {...comparison} />
      <RowsCard
        title="Critical checks broken"
        headings={['Check', 'Scenario', 'Because']}
        rows={breachRows(comparison.breaches)}
      />
      <RowsCard title="Checks broken" headings={['Check', 'Change']} rows={brokenCheckRows(comparison)} />
      <RowsCard
        title="Changed scenarios"
        headings={['Scenario', 'Change', 'Fails because']}
        rows={changeRows(comparison.changes)}
      />
      <Flips {...props} />
      <RowsCard
        title="Turn by turn"
        headings={['Where they first differ', 'Verdict', 'Change', 'Test']}
        rows={turnRows(comparison)}
        verdictColumn={1}
      />
      <RowsCard
        title="By tag"
        headings={['Tag', 'Verdict', 'Scenarios', 'Difference']}
        rows={sliceRows(comparison)}
        verdictColumn={1}
      />
      <RowsCard title="Not paired" headings={['Because', 'Scenarios']} rows={unpairedRows(notCompared(comparison))} />
    </>
  );
}

function Verdict(comparison: Comparison): JSX.Element {
  const { verdict, reason, pairs, base, candidate } = comparison;
  const alerts = describeAlerts(comparison);
  const startsWithName = [base, candidate].some(({ system }) => reason.startsWith(system));
  return (
    <section class="card verdict" aria-label="Verdict">
      <div>
        {alerts.length > 0 && <Notice tone="bad">{alerts.join('\n')}</Notice>}
        <h2>
          <b class={alerts.length > 0 ? 'bad' : VERDICT_TONES[verdict]}>{verdictText(comparison)}</b>{' '}
          <span>
            {startsWithName ? reason : capitalize(reason)} {describeAmounts(comparison)}
          </span>
        </h2>
        {pairs > 0 && <DifferencePlot {...comparison} />}
      </div>
      <Facts rows={listFacts(comparison).map(([name, text]) => [name, text.replace(/ · (?=run )/, '\n')])} />
    </section>
  );
}
