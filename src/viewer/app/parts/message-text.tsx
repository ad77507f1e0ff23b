import type { JSX } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import { grouped } from '../../../util/text.ts';
import { useRemembered } from '../places.ts';
import { Highlighted, useIsFound } from './highlighted.tsx';
import { Markdown, readMarkdown } from './markdown.tsx';

/** Both are well past what a folded message shows, so that unfolding always reveals more. */
const LONG = { characters: 2400, lines: 30 };

/** A message's text, with switches for its source and its full length. */
export function MessageText({ text, isMarkdown }: { text: string; isMarkdown: boolean }): JSX.Element {
  const tokens = useMemo(() => (isMarkdown ? readMarkdown(text) : undefined), [text, isMarkdown]);
  const [showsSource, setShowsSource] = useRemembered(`source ${text}`, false);
  const [isOpen, setOpen] = useRemembered(
    `whole ${text}`,
    useIsFound(() => [text]),
  );
  const bubble = useRef<HTMLDivElement>(null);
  const isLong = text.length > LONG.characters || text.split(/\n+/).length > LONG.lines;
  const look = !tokens ? '' : showsSource ? 'source' : 'markdown';
  function toggle(): void {
    setOpen(!isOpen);
    // Folding from the end of a long message would leave the reader far below it.
    if (isOpen && (bubble.current?.getBoundingClientRect().top ?? 0) < 0) bubble.current?.scrollIntoView();
  }
  return (
    <>
      <div ref={bubble} class={`bubble ${look} ${isLong && !isOpen ? 'folded' : ''}`}>
        {tokens && !showsSource ? <Markdown tokens={tokens} /> : <Highlighted text={text} />}
      </div>
      {(isLong || tokens) && (
        <div class="switches">
          {isLong && (
            <button type="button" aria-expanded={isOpen} onClick={toggle}>
              {isOpen ? 'Show less' : `Show all ${grouped(text.length)} characters`}
            </button>
          )}
          {tokens && (
            <button type="button" aria-pressed={showsSource} onClick={() => setShowsSource(!showsSource)}>
              Source
            </button>
          )}
        </div>
      )}
    </>
  );
}
