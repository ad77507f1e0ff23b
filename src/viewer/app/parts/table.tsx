import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { whole } from '../text.ts';

const KINDS: Partial<Record<string, string>> = { '#': 'number', '~': 'drawn', '%': 'drawn' };

interface TableProps<Item> {
  /** Headings. `#Name` holds numbers, `~` a drawing, and `%` a drawing on a scale from 0 to 100%. */
  columns: string[];
  items: readonly Item[];
  cells(item: Item): ComponentChildren[];
}

export function Table<Item>({ columns, items, cells }: TableProps<Item>): JSX.Element {
  const [shown, more] = useCapped(items, 15);
  const kinds = columns.map((column) => KINDS[column.charAt(0)]);
  const percents = (
    <span class="percents">
      <span>0</span>
      <span>50%</span>
      <span>100%</span>
    </span>
  );
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>
            {columns.map((column, index) => (
              <th key={column} class={kinds[index]}>
                {column === '%' ? percents : column.slice(kinds[index] ? 1 : 0)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((item, row) => (
            <tr key={row}>
              {cells(item).map((cell, index) => (
                <td key={columns[index]} class={kinds[index]}>
                  {cell}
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

const STEP = 100;

/** The start of a list that may be long, and a button for more. The item at `needed` is always among them. */
export function useCapped<Item>(items: readonly Item[], most: number, needed = 0): [Item[], JSX.Element | false] {
  const [asked, setShown] = useState(0);
  const shown = Math.max(asked, most, needed + 1);
  const rest = items.length - shown;
  return [
    items.slice(0, shown),
    rest > 0 && (
      <button type="button" class="more" onClick={() => setShown(shown + STEP)}>
        Show {rest > STEP ? `${STEP} of ` : ''}
        {whole(rest)} more
      </button>
    ),
  ];
}
