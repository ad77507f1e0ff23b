import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { type Filters, type ResultPage, termsOf } from '../../data/search.ts';
import { links } from '../../links.ts';
import { snapshot, useView } from '../data.ts';
import { type Route, replace, useKeys, useRowKeys } from '../navigation.ts';
import { Empty, Loaded, Mark, Notice, Select, STANDING_TONES, Step } from '../parts/basics.tsx';
import { Highlighted } from '../parts/transcript.tsx';
import { causeText, titled, whole } from '../text.ts';

const CHOICES = [
  { name: 'cause', spell: causeText },
  { name: 'ending', spell: titled },
  { name: 'tag', spell: String },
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
              {titled(standing)} <span class="muted">{whole(count)}</span>
            </button>
          ))}
        </div>
        {CHOICES.map(({ name, spell }) => (
          <Select
            key={name}
            label={titled(name)}
            value={filters[name]}
            options={[
              ['', `Any ${name}`],
              ...(view.data?.choices[name] ?? []).map((value) => [value, spell(value)] as const),
            ]}
            onChange={(value) => change({ [name]: value })}
          />
        ))}
      </search>
      <Loaded view={view}>
        {(page) =>
          page.matching > 0 ? (
            <Listing run={run} filters={filters} page={page} />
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

function Listing(props: { run: string; filters: Filters; page: ResultPage }): JSX.Element {
  const { run, filters } = props;
  const { rows, page, pages, first, matching } = props.page;
  const terms = termsOf(filters.q);
  return (
    <>
      <div class="card flush">
        <table class="rows conversations">
          <thead>
            <tr>
              <th>Conversation</th>
              <th class="wide">{rows.some(({ reason }) => reason) && 'Why it did not pass'}</th>
              <th class="wide">Ending</th>
              <th class="number">Turns</th>
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={`${row.scenario}#${row.replicate}`}>
                <td>
                  <div class="named">
                    <Mark tone={STANDING_TONES[row.standing]} label={row.standing} />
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
                </td>
                <td class="wide">
                  <p class="clamp">{row.reason}</p>
                </td>
                <td class="wide muted">{titled(row.ending)}</td>
                <td class="number muted">{row.turns}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <footer class="pager">
        <p class="note" role="status">
          {whole(first + 1)} to {whole(first + rows.length)} of {whole(matching)}
        </p>
        <p class="note keys">
          <kbd>J</kbd> <kbd>K</kbd> move, <kbd>Enter</kbd> opens
        </p>
        <Step to={page > 1 && links.conversations(run, { ...filters, page: page - 1 })}>Previous</Step>
        <Step to={page < pages && links.conversations(run, { ...filters, page: page + 1 })}>Next</Step>
      </footer>
    </>
  );
}
