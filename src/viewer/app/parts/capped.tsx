import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { whole } from '../words.ts';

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
