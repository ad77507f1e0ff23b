import type { JSX } from 'preact';
import type { Cost, Spending } from '../../../features/cost/cost.ts';
import { moneyText, roleText } from '../../../features/cost/render.ts';
import type { RunReport } from '../../../features/summary/run-report.ts';
import { countOf, gapText } from '../../../format/numbers.ts';
import { counted, shorten } from '../../../util/text.ts';
import { causeKey } from '../../data/search.ts';
import { links } from '../../links.ts';
import { Card } from '../parts/basics.tsx';
import { Table, useCapped } from '../parts/table.tsx';
import { RateTrack } from '../plots/intervals.tsx';
import { capital, causeText, titled, whole } from '../text.ts';

interface Props {
  run: string;
  report: RunReport;
}

export function FailuresCard({ run, report }: Props): JSX.Element | null {
  const [groups, more] = useCapped(report.failureGroups, 8);
  if (groups.length === 0) return null;
  return (
    <Card title="Failures by cause" note="Each with its shortest example. A conversation can have several causes.">
      <ul class="marked groups">
        {groups.map(({ count, example, ...group }) => (
          <li key={causeKey(group)}>
            <span class="tally">{whole(count)}</span>
            <div>
              <a class="strong" href={links.conversations(run, { cause: causeKey(group) })}>
                {causeText(causeKey(group))}
              </a>
              <p class="note">
                <a href={links.conversation(run, example, { cause: causeKey(group), turn: example.turn })}>
                  {example.scenario}
                  {example.turn !== undefined && `, turn ${example.turn}`}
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

export function ChecksCard({ run, report }: Props): JSX.Element | null {
  if (report.checks.length === 0) return null;
  const count = (value: number): JSX.Element => <span class={value ? '' : 'faded'}>{whole(value)}</span>;
  return (
    <Card title="Checks">
      <Table
        columns={['Check', '#Pass', '#Fail', '#Not exercised', '#Undecided']}
        items={report.checks}
        cells={({ id, pass, fail, not_exercised, undecided }) => [
          id,
          count(pass),
          fail > 0 ? (
            <a class="bad strong" href={links.conversations(run, { cause: causeKey({ cause: 'check', name: id }) })}>
              {whole(fail)}
            </a>
          ) : (
            count(0)
          ),
          count(not_exercised),
          count(undecided),
        ]}
      />
    </Card>
  );
}

export function EndingsCard({ run, report: { endings, planned, undeliveredLines } }: Props): JSX.Element {
  return (
    <Card
      title="Endings"
      note={undeliveredLines > 0 && `${counted(undeliveredLines, 'scripted line')} never delivered`}
    >
      <Table
        columns={['Ending', '#Count', '~']}
        items={Object.entries(endings)}
        cells={([ending, count]) => [
          <a key="name" class="quiet" href={links.conversations(run, { ending })}>
            {titled(ending)}
          </a>,
          whole(count),
          <progress key="bar" value={count} max={planned} aria-label={countOf({ passed: count, of: planned })} />,
        ]}
      />
    </Card>
  );
}

export function SlicesCard({ run, report: { slices } }: Props): JSX.Element | null {
  if (slices.length === 0) return null;
  return (
    <Card title="By tag" note="The share that passed, with its 95% interval.">
      <Table
        columns={['Tag', '#Passed', '%']}
        items={slices}
        cells={(slice) => [
          <a key="name" class="quiet" href={links.conversations(run, { tag: slice.tag })}>
            {slice.tag}
          </a>,
          countOf(slice),
          <RateTrack key="track" rate={slice} />,
        ]}
      />
    </Card>
  );
}

export function VariantRatesCard({ report: { hardness } }: Pick<Props, 'report'>): JSX.Element | null {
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
        columns={['Users', '#Passed', 'Gap', '%']}
        items={rows.filter(({ of }) => of > 0)}
        cells={(row) => [
          titled(row.kind),
          countOf(row),
          row.gap && gapText(row.gap),
          <RateTrack key="track" rate={row} />,
        ]}
      />
    </Card>
  );
}

export function CostCard({ cost: { roles, total, saved, latency } }: { cost: Cost }): JSX.Element {
  const rows = roles.map((cost): [string, Spending] => [roleText(cost), cost]);
  if (roles.length > 1) rows.push(['total', total]);
  if (saved.calls > 0) rows.push(['saved by cassettes', saved]);
  const notes = [
    rows.length === 0 && 'Sparring called no model.',
    !roles.some(({ role }) => role === 'agent') && 'The agent reports no usage.',
    latency &&
      `The agent answered in ${whole(latency.medianMs)} ms (median), 95% within ${whole(latency.p95Ms)} ms, at worst ${whole(latency.maxMs)} ms.`,
  ];
  return (
    <Card title="Cost" note={notes.filter(Boolean).join(' ')}>
      {rows.length > 0 && (
        <Table
          columns={['Role', '#Calls', '#Tokens in', '#Tokens out', '#Cost']}
          items={rows}
          cells={([name, { calls, inputTokens, outputTokens, money }]) => [
            capital(name),
            ...[calls, inputTokens, outputTokens].map(whole),
            moneyText(money),
          ]}
        />
      )}
    </Card>
  );
}
