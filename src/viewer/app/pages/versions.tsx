import type { JSX } from 'preact';
import {
  listFindings,
  listVersionAlerts,
  listVersionCaveats,
  MEASURES,
  testText,
  VERSION_HEADINGS,
  type VersionPair,
  type VersionsComparison,
  versionBreachRows,
  versionGapRows,
  versionRow,
} from '../../../features/compare/index.ts';
import { capitalize, counted } from '../../../util/text.ts';
import type { Bases } from '../../data/bases.ts';
import { links, MAX_VERSIONS, splitNames } from '../../links.ts';
import { RowsCard } from '../cards/rows.tsx';
import { go } from '../navigation.ts';
import { Button, Card, Empty, Notice, Notices, Select, View } from '../parts/basics.tsx';
import { baseOptions } from '../parts/frame.tsx';
import { type Column, Table } from '../parts/table.tsx';
import { shortId } from '../text.ts';

const TONES = { better: 'tinted good', worse: 'tinted bad', undecided: '', unknown: 'muted' };

export function VersionsPage({ run, others }: { run: string; others?: string }): JSX.Element {
  const page = (names: string[]): JSX.Element => (
    <>
      <View name="bases" input={{ run }}>
        {(bases) => <Picker run={run} names={names} {...bases} />}
      </View>
      {names.length > 0 ? (
        <View key={names.join()} name="versions" input={{ run, others: names.join('/') }}>
          {(compared) => <Sections sources={[...names, run]} compared={compared} />}
        </View>
      ) : (
        <Empty title="No other version is chosen">
          Add runs above, or make them with <code>sparring compare --systems A B C</code>.
        </Empty>
      )}
    </>
  );
  if (others !== undefined) return page(splitNames(others));
  return (
    <View key="suggested" name="suggestedVersions" input={{ run }}>
      {page}
    </View>
  );
}

function Picker({ run, names, runs, baselines }: Bases & { run: string; names: string[] }): JSX.Element {
  const options = baseOptions({ runs, baselines }).filter(([name]) => !names.includes(name));
  const label = (name: string): string =>
    [runs.find(({ runId }) => runId === name)?.system, shortId(name)].filter(Boolean).join(' · ');
  const show = (next: string[]): void => go(links.versions(run, next));
  return (
    <div class="filters">
      <span class="note">This run beside</span>
      {names.map((name) => (
        <Button
          key={name}
          variant="chosen"
          aria-label={`Remove ${label(name)}`}
          onClick={() => show(names.filter((other) => other !== name))}
        >
          <span class="clamp">{label(name)}</span> <span aria-hidden="true">×</span>
        </Button>
      ))}
      {options.length > 0 && names.length + 1 < MAX_VERSIONS && (
        <span class="add-version">
          <Select
            key={names.join()}
            label="Add a version"
            value=""
            options={[['', 'Add a version'], ...options]}
            onChange={(name) => show([...names, name])}
          />
        </span>
      )}
    </div>
  );
}

/** `sources` are the runs and baselines, in the order of the versions. */
function Sections({ sources, compared }: { sources: string[]; compared: VersionsComparison }): JSX.Element {
  const { versions, comparisons } = compared;
  const alerts = listVersionAlerts(compared);
  const sourceOf = (name: string): string => sources[versions.findIndex((version) => version.name === name)] ?? '';
  const isRun = (source: string): boolean => versions[sources.indexOf(source)]?.runId !== undefined;
  const rows = versions.map((version) => ({ source: sourceOf(version.name), cells: versionRow(version) }));
  const figures = VERSION_HEADINGS.map(
    (heading, index): Column<(typeof rows)[number]> => [
      heading,
      ({ source, cells }) => (
        <Cell heading={index > 0 ? heading : undefined}>
          {index === 0 && isRun(source) ? <a href={links.run(source)}>{cells[0]}</a> : cells[index]}
        </Cell>
      ),
    ],
  );
  const pairName = ({ base, candidate }: VersionPair): JSX.Element | string => {
    const text = `${candidate} against ${base}`;
    return isRun(sourceOf(candidate)) ? (
      <a href={links.comparison(sourceOf(candidate), sourceOf(base))}>{text}</a>
    ) : (
      text
    );
  };
  const tests = MEASURES.map(
    (measure): Column<VersionPair> => [
      capitalize(measure),
      (pair) => (
        <Cell heading={capitalize(measure)}>
          <span class={TONES[pair[measure].verdict]}>{testText(pair, measure)}</span>
        </Cell>
      ),
    ],
  );
  return (
    <div class="stack versions">
      {alerts.length > 0 && <Notice tone="bad">{alerts.join('\n')}</Notice>}
      <Notices texts={listVersionCaveats(compared)} />
      <Card title="Versions" note="Cost is the agent's mean for a conversation, and latency its mean for an answer.">
        <p class="strong findings">{listFindings(compared).join('\n')}</p>
        <Table columns={figures} items={rows} />
      </Card>
      <RowsCard
        title="Critical checks broken"
        headings={['Version', 'Check', 'Scenario', 'Because']}
        rows={versionBreachRows(compared)}
      />
      <Card
        title="Differences"
        note={`With 95% intervals. The verdicts are corrected for ${counted(comparisons.length, 'comparison')}.`}
      >
        <Table columns={[['Pair', pairName], ...tests]} items={comparisons} />
      </Card>
      <RowsCard title="Not measured" headings={['Version', 'Because']} rows={versionGapRows(compared)} />
    </div>
  );
}

/** On a narrow screen each row is a block, whose cells need their headings beside them. */
function Cell({ heading, children }: { heading?: string; children?: JSX.Element | string }): JSX.Element | null {
  return children ? <span data-heading={heading}>{children}</span> : null;
}
