import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { grouped } from '../../../util/text.ts';
import { type Filters, parseTerms, type ResultPage } from '../../data/search.ts';
import { links } from '../../links.ts';
import { snapshot, useView } from '../data.ts';
import { type Route, replace, useKeys, useRowKeys } from '../navigation.ts';
import { Empty, LinkButton, Loaded, Mark, Notice, Select, STATUS_TONES } from '../parts/basics.tsx';
import { Table } from '../parts/table.tsx';
import { Highlighted } from '../parts/transcript.tsx';
import { causeText, titleCase } from '../text.ts';

const CHOICES = [
  { name: 'cause', format: causeText },
  { name: 'ending', format: titleCase },
  { name: 'tag', format: String },
] as const;

export function filtersIn({ q, standing, ending, tag, cause }: Route['query']): Filters {
  return { q, standing, ending, tag, cause };
}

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
      <search class="filters">
        <label class="search">
          <input
            ref={search}
            type="search"
            aria-label="Search"
            placeholder="Search ids, messages and tool calls"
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
        {CHOICES.map(({ name, format }) => (
          <Select
            key={name}
            label={titleCase(name)}
            value={filters[name]}
            options={[
              ['', `Any ${name}`],
              ...(view.data?.choices[name] ?? []).map((value) => [value, format(value)] as const),
            ]}
            onChange={(value) => change({ [name]: value })}
          />
        ))}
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
  const { run, filters, rows, page, pages, first, matching } = props;
  const terms = parseTerms(filters.q);
  const name = (row: (typeof rows)[number]): JSX.Element => (
    <div class="named">
      <Mark tone={STATUS_TONES[row.standing]} label={row.standing} />
      <div>
        <a class="cover" data-row href={links.conversation(run, row, filters)}>
          <Highlighted text={row.scenario} terms={terms} />
          {row.replicate > 0 && <span class="muted"> #{row.replicate}</span>}
        </a>
        <p class="note clamp" dir="auto">
          <Highlighted text={row.excerpt} terms={terms} />
        </p>
      </div>
    </div>
  );
  return (
    <>
      <Table
        items={rows}
        list={{ name: 'conversations', keyOf: (row) => `${row.scenario}#${row.replicate}` }}
        columns={[
          ['Conversation', name],
          [
            rows.some(({ reason }) => reason) && 'Why it did not pass',
            (row) => <p class="clamp">{row.reason}</p>,
            'wide',
          ],
          ['Ending', (row) => titleCase(row.ending), 'wide muted'],
          ['Turns', (row) => row.turns, 'number muted'],
        ]}
      />
      <footer class="pager">
        <p class="note" role="status">
          {grouped(first + 1)} to {grouped(first + rows.length)} of {grouped(matching)}
        </p>
        <p class="note keys">
          <kbd>J</kbd> <kbd>K</kbd> move, <kbd>Enter</kbd> opens
        </p>
        <LinkButton to={page > 1 && links.conversations(run, { ...filters, page: page - 1 })}>Previous</LinkButton>
        <LinkButton to={page < pages && links.conversations(run, { ...filters, page: page + 1 })}>Next</LinkButton>
      </footer>
    </>
  );
}
