import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { isFlaky } from '../../../features/metrics/index.ts';
import { capitalize, counted, grouped } from '../../../util/text.ts';
import { type Filters, NOT_FINISHED, type ResultPage, type ScenarioRow } from '../../data/search.ts';
import { parseTerms } from '../../data/terms.ts';
import { links } from '../../links.ts';
import { snapshot, useView } from '../data.ts';
import { filtersIn, type Route, replace, useKeys, useRowKeys } from '../navigation.ts';
import { Empty, LinkButton, Loaded, Mark, Notice, Select, STATUS_TONES } from '../parts/basics.tsx';
import { Highlighted, Terms } from '../parts/highlighted.tsx';
import { Replicates, ScenarioResult } from '../parts/replicates.tsx';
import { type Column, Table } from '../parts/table.tsx';
import { Unfinished } from '../parts/unfinished.tsx';
import { causeText, titleCase } from '../text.ts';

const CHOICES = [
  { name: 'consistency', format: titleCase },
  { name: 'cause', format: causeText },
  { name: 'ending', format: titleCase },
  { name: 'tag', format: String },
] as const;

export function ConversationsPage({ run, query }: { run: string; query: Route['query'] }): JSX.Element {
  const filters = filtersIn(query);
  const view = useView('conversations', { run, ...filters, page: query.page });
  const search = useRef<HTMLInputElement>(null);
  const change = (changes: Filters): void => replace(links.conversations(run, { ...filters, ...changes }));
  useKeys({ '/': () => search.current?.select() });
  useRowKeys();
  useLayoutEffect(() => {
    if (search.current) search.current.value = filters.q ?? '';
  }, [filters.q]);
  return (
    <>
      {snapshot?.leftOut && <Notice>{snapshot.leftOut}</Notice>}
      {filters.standing === 'unscored' && <Unfinished run={run} isListed />}
      <search class="filters">
        <label class="search">
          <input
            ref={search}
            type="search"
            aria-label="Search"
            placeholder="Search text, or argument: value"
            onInput={(event) => change({ q: event.currentTarget.value })}
            onKeyDown={({ key }) => key === 'Enter' && document.querySelector<HTMLElement>('[data-row]')?.focus()}
          />
          <kbd>/</kbd>
        </label>
        <div class="segments">
          {Object.entries(view.data?.standings ?? {}).map(([standing, count]) => (
            <button
              key={standing}
              type="button"
              aria-pressed={standing === (filters.standing ?? 'all')}
              onClick={() => change({ standing: standing === 'all' ? '' : standing })}
            >
              {titleCase(standing)} <span class="muted">{grouped(count)}</span>
            </button>
          ))}
        </div>
        {CHOICES.filter(({ name }) => name !== 'consistency' || view.data?.hasReplicates || filters.consistency).map(
          ({ name, format }) => (
            <Select
              key={name}
              label={titleCase(name)}
              value={filters[name]}
              options={[
                ['', `Any ${name === 'consistency' ? 'scenario' : name}`],
                ...(view.data?.choices[name] ?? []).map((value) => [value, format(value)] as const),
              ]}
              onChange={(value) => change({ [name]: value })}
            />
          ),
        )}
      </search>
      <Loaded view={view}>
        {(page) =>
          page.matching > 0 ? (
            <Listing run={run} filters={filters} {...page} />
          ) : (
            <Empty title="No conversation matches">
              <a href={links.conversations(run)}>Clear the search and the filters</a>
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

function Listing(props: ResultPage & { run: string; filters: Filters }): JSX.Element {
  const { run, filters, rows, page, pages, first, scenarios, matching, hasReplicates } = props;
  const linkTo = (row: ScenarioRow): string =>
    row.ending === NOT_FINISHED
      ? links.scenario(run, row.scenario)
      : links.conversation(run, row, { ...filters, turn: filters.cause ? row.reason?.turn : undefined });
  const name = (row: ScenarioRow): JSX.Element => (
    <div class="named">
      {isFlaky(row.tally) ? (
        <Mark tone="warn" label="flaky" />
      ) : (
        <Mark tone={STATUS_TONES[row.standing]} label={row.standing} />
      )}
      <div>
        <a class="cover" data-row={row.scenario} href={linkTo(row)}>
          <Highlighted text={row.scenario} />
        </a>
        <p class="note clamp" dir="auto">
          <Highlighted text={row.excerpt} />
        </p>
        <div class="narrow">
          {hasReplicates && replicates(row)}
          {reason(row)}
        </div>
      </div>
    </div>
  );
  const replicates = (row: ScenarioRow): JSX.Element => (
    <>
      <p>
        <ScenarioResult tally={row.tally} />
      </p>
      <Replicates run={run} marks={row.replicates} total={row.matching} filters={filters} />
    </>
  );
  const reason = (row: ScenarioRow): JSX.Element => <p class="clamp-lines">{reasonText(row, hasReplicates)}</p>;
  const heading = <span class={rows.some((row) => reasonText(row)) ? '' : 'visually-hidden'}>Why it did not pass</span>;
  const why: Column<ScenarioRow> = [heading, reason, 'wide'];
  const columns: Column<ScenarioRow>[] = hasReplicates
    ? [['Scenario', name], ['Replicates', replicates, 'wide replicates-column'], why]
    : [
        ['Conversation', name],
        why,
        ['Ending', (row) => titleCase(row.ending), 'wide muted'],
        ['Turns', (row) => row.turns || '', 'number muted'],
      ];
  return (
    <Terms.Provider value={parseTerms(filters.q)}>
      <Table items={rows} list={{ name: 'conversations', keyOf: (row) => row.scenario }} columns={columns} />
      <footer class="pager">
        <p class="note" role="status">
          {grouped(first + 1)} to {grouped(first + rows.length)} of{' '}
          {hasReplicates
            ? `${counted(scenarios, 'scenario')}, with ${counted(matching, 'conversation')}`
            : grouped(scenarios)}
        </p>
        <p class="note keys">
          <kbd>J</kbd> <kbd>K</kbd> move, <kbd>Enter</kbd> opens
        </p>
        <LinkButton to={page > 1 && links.conversations(run, { ...filters, page: page > 2 ? page - 1 : undefined })}>
          Previous
        </LinkButton>
        <LinkButton to={page < pages && links.conversations(run, { ...filters, page: page + 1 })}>Next</LinkButton>
      </footer>
    </Terms.Provider>
  );
}

function reasonText({ reason, replicate, ending }: ScenarioRow, hasReplicates = false): string {
  if (!reason) return ending === NOT_FINISHED ? 'The run has no result for it.' : '';
  const { sentence, turn } = reason;
  const namesTurn = turn === undefined || sentence.includes(`at turn ${turn}`);
  const place = [hasReplicates && `replicate ${replicate}`, !namesTurn && `turn ${turn}`].filter(Boolean).join(', ');
  return place ? `${capitalize(place)} · ${sentence}` : sentence;
}
