import type { JSX } from 'preact';
import { type Cost, latencyText, moneyText, roleText, type Spending } from '../../../features/cost/index.ts';
import type { Rate } from '../../../features/metrics/index.ts';
import { checksFirst, examplePlace, type RunReport } from '../../../features/summary/index.ts';
import { countOf, gapText } from '../../../format/numbers.ts';
import { shorten } from '../../../redact/cut.ts';
import { capitalize, counted, grouped } from '../../../util/text.ts';
import { causeKey, type Filters } from '../../data/search.ts';
import { links } from '../../links.ts';
import { Card } from '../parts/basics.tsx';
import type { Column } from '../parts/table.tsx';
import { Table, useShowMore } from '../parts/table.tsx';
import { RATE_COLUMN } from '../plots/intervals.tsx';
import { causeText, titleCase } from '../text.ts';

const PASSED_COLUMN: Column<Rate> = ['Passed', countOf, 'number'];

function countColumn<Key extends string>(heading: string, key: Key): Column<Record<Key, number>> {
  return [heading, (row) => <span class={row[key] ? '' : 'faded'}>{grouped(row[key])}</span>, 'number'];
}

export function FailuresCard({ runId: run, failureGroups, replicates }: RunReport): JSX.Element | null {
  const [groups, more] = useShowMore(checksFirst(failureGroups), 5);
  if (groups.length === 0) return null;
  return (
    <Card title="Failures by cause" note="Each with its shortest example. A conversation can have several causes.">
      <ul class="marked groups">
        {groups.map(({ count, example, ...group }) => (
          <li key={causeKey(group)}>
            <span class="tally">{grouped(count)}</span>
            <div>
              <a class="strong" href={links.conversations(run, { cause: causeKey(group) })}>
                {causeText(causeKey(group))}
              </a>
              <p class="note">
                <a href={links.conversation(run, example, { cause: causeKey(group), turn: example.turn })}>
                  {examplePlace(example, replicates)}
                </a>
                {example.reason && `: ${shorten(example.reason, 200)}`}
              </p>
            </div>
          </li>
        ))}
      </ul>
      {more}
    </Card>
  );
}

export function FlakyCard({ runId: run, flaky }: RunReport): JSX.Element | null {
  const [shown, more] = useShowMore(flaky, 6);
  if (flaky.length === 0) return null;
  return (
    <Card
      title="Flaky scenarios"
      note="They passed in some replicates and failed in others."
      tools={<a href={links.conversations(run, { consistency: 'flaky' })}>List {counted(flaky.length, 'scenario')}</a>}
    >
      <ul class="marked flaky">
        {shown.map((tally) => (
          <li key={tally.scenario}>
            <div>
              <a href={links.scenario(run, tally.scenario)}>{tally.scenario}</a>
            </div>
            <span class="number muted">{countOf(tally)} passed</span>
          </li>
        ))}
      </ul>
      {more}
    </Card>
  );
}

export function ChecksCard({ runId: run, checks }: RunReport): JSX.Element | null {
  if (checks.length === 0) return null;
  const failures = ({ id, fail }: (typeof checks)[number]): JSX.Element =>
    fail > 0 ? (
      <a class="bad strong" href={links.conversations(run, { cause: causeKey({ cause: 'check', name: id }) })}>
        {grouped(fail)}
      </a>
    ) : (
      <span class="faded">0</span>
    );
  return (
    <Card title="Checks">
      <Table
        items={checks}
        columns={[
          ['Check', ({ id }) => id],
          countColumn('Pass', 'pass'),
          ['Fail', failures, 'number'],
          countColumn('Not exercised', 'not_exercised'),
          countColumn('Undecided', 'undecided'),
        ]}
      />
    </Card>
  );
}

function filterLink(run: string, filters: Filters, text: string): JSX.Element {
  return (
    <a class="quiet" href={links.conversations(run, filters)}>
      {text}
    </a>
  );
}

export function EndingsCard({ runId: run, endings, planned, undeliveredLines }: RunReport): JSX.Element {
  const bar = (count: number): JSX.Element => (
    <progress value={count} max={planned} aria-label={countOf({ passed: count, of: planned })} />
  );
  return (
    <Card
      title="Endings"
      note={undeliveredLines > 0 && `${counted(undeliveredLines, 'scripted line')} never delivered`}
    >
      <Table
        items={Object.entries(endings)}
        columns={[
          ['Ending', ([ending]) => filterLink(run, { ending }, titleCase(ending))],
          ['Count', ([, count]) => grouped(count), 'number'],
          [
            <span key="share" class="visually-hidden">
              Share
            </span>,
            ([, count]) => bar(count),
            'drawn',
          ],
        ]}
      />
    </Card>
  );
}

export function SlicesCard({ runId: run, slices }: RunReport): JSX.Element | null {
  if (slices.length === 0) return null;
  return (
    <Card title="By tag" note="The share that passed, with its 95% interval.">
      <Table
        items={slices}
        columns={[['Tag', ({ tag }) => filterLink(run, { tag }, tag)], PASSED_COLUMN, RATE_COLUMN]}
      />
    </Card>
  );
}

export function VariantRatesCard({ hardness }: RunReport): JSX.Element | null {
  if (!hardness) return null;
  const { cooperative, adversarial, kinds } = hardness;
  const rows = [
    { kind: 'cooperative', gap: undefined, ...cooperative },
    { kind: 'all variants', ...adversarial },
    ...kinds,
  ];
  return (
    <Card title="Harder variants" note="Each gap is against the same scenarios without the challenge.">
      <Table
        items={rows.filter(({ of }) => of > 0)}
        columns={[
          ['Users', ({ kind }) => titleCase(kind)],
          PASSED_COLUMN,
          ['Gap', ({ gap }) => gap && gapText(gap)],
          RATE_COLUMN,
        ]}
      />
    </Card>
  );
}

export function CostCard({ roles, total, saved, latency }: Cost): JSX.Element {
  const rows = roles.map((cost): [string, Spending] => [roleText(cost), cost]);
  if (roles.length > 1) rows.push(['total', total]);
  if (saved.calls > 0) rows.push(['saved by cassettes', saved]);
  const notes = [
    rows.length === 0 && 'Sparring called no model.',
    !roles.some(({ role }) => role === 'agent') && 'The agent reports no usage.',
    latency && latencyText(latency),
  ];
  return (
    <Card title="Cost" note={notes.filter(Boolean).join(' ')}>
      {rows.length > 0 && (
        <Table
          items={rows}
          columns={[
            ['Role', ([name]) => capitalize(name)],
            ['Calls', ([, { calls }]) => grouped(calls), 'number'],
            ['Tokens in', ([, { inputTokens }]) => grouped(inputTokens), 'number'],
            ['Tokens out', ([, { outputTokens }]) => grouped(outputTokens), 'number'],
            ['Cost', ([, { money }]) => moneyText(money), 'number'],
          ]}
        />
      )}
    </Card>
  );
}
