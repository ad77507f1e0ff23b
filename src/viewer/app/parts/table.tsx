import type { ComponentChildren, JSX } from 'preact';
import { grouped } from '../../../util/text.ts';
import { useRemembered } from '../places.ts';

const STEP = 100;

export type Column<Item> = [heading: ComponentChildren, cell: (item: Item) => ComponentChildren, className?: string];

interface TableProps<Item> {
  columns: Column<Item>[];
  items: readonly Item[];
  /** Makes it a page's main list, whose rows are links. The key keeps the focus on its row while the list grows. */
  list?: { name: string; keyOf(item: Item): string };
}

export function Table<Item>({ columns, items, list }: TableProps<Item>): JSX.Element {
  const [shown, more] = useShowMore(items, list ? 50 : 15);
  return (
    <div class={list ? 'card flush' : 'scroll'}>
      <table class={list && `rows ${list.name}`}>
        <thead>
          <tr>
            {columns.map(([heading, , className], index) => (
              <th key={index} class={className}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((item, row) => (
            <tr key={list?.keyOf(item) ?? row}>
              {columns.map(([, cell, className], index) => (
                <td key={index} class={className}>
                  {cell(item)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </div>
  );
}

/** The start of a list that may be long, and a button for more. The item at `needed` is always among them. */
export function useShowMore<Item>(items: readonly Item[], most: number, needed = 0): [Item[], JSX.Element | false] {
  const [asked, setShown] = useRemembered(`more of ${items.length} after ${most}`, 0);
  const shown = Math.max(asked, most, needed + 1);
  const rest = items.length - shown;
  return [
    items.slice(0, shown),
    rest > 0 && (
      <button type="button" class="more" onClick={() => setShown(shown + STEP)}>
        Show {rest > STEP ? `${STEP} of ` : ''}
        {grouped(rest)} more
      </button>
    ),
  ];
}
