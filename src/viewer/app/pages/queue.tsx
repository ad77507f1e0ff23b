import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { countOf } from '../../../format/numbers.ts';
import { counted } from '../../../util/text.ts';
import type { Queue } from '../../data/labelling.ts';
import { links } from '../../links.ts';
import { useView } from '../data.ts';
import { replace, useKeys } from '../navigation.ts';
import { Empty, Loaded, Notice } from '../parts/basics.tsx';
import { Frame } from '../parts/frame.tsx';
import { RatedItem, RaterForm, useRater, useRating } from '../parts/rating.tsx';
import { criterionText } from '../text.ts';

interface Props {
  run: string;
  criterion: string;
  /** From 1. One past the last is the end of the queue. */
  item?: string;
}

export function QueuePage(props: Props): JSX.Element {
  const [rater, setRater] = useRater();
  const crumbs = (
    <>
      <a class="crumb" href={links.labelling(props.run)}>
        Label
      </a>
      <h1 class="crumb">{criterionText(props.criterion)}</h1>
      {rater && <span class="aside">Rater: {rater}</span>}
    </>
  );
  return (
    <Frame title="Label" crumbs={crumbs}>
      {rater ? <Fetched {...props} rater={rater} /> : <RaterForm onName={setRater} />}
    </Frame>
  );
}

function Fetched(props: Props & { rater: string }): JSX.Element {
  const { run, criterion, rater } = props;
  return (
    <Loaded view={useView('queue', { run, criterion, rater }, true)}>
      {(queue) => <Desk {...props} queue={queue} />}
    </Loaded>
  );
}

/** The first that is unlabelled, from `start` round to it again. Past the last when there is none. */
function nextOpen(labels: Queue['labels'], start: number): number {
  return [labels.indexOf(null, start), labels.indexOf(null), labels.length].find((index) => index >= 0) ?? 0;
}

function Desk({ run, criterion, item: asked, rater, queue }: Props & { rater: string; queue: Queue }): JSX.Element {
  const { labels, problem, canUndo, ...rating } = useRating(queue, rater);
  const at = queue.items[Number(asked) - 1] ? Number(asked) - 1 : nextOpen(asked ? labels : queue.labels, 0);
  const [item, label] = [queue.items[at], labels[at]];
  const note = useRef<HTMLInputElement>(null);
  const show = (index = -1): void => void (index >= 0 && replace(links.queue(run, criterion, index + 1)));
  async function answer(passed: boolean): Promise<void> {
    const saved = item && (await rating.set(at, { passed, note: note.current?.value }));
    if (saved) show(nextOpen(saved, at + 1));
  }
  const undo = (): Promise<void> => rating.undo().then(show);
  // A key that is held down would answer for conversations that no one has read.
  useKeys({
    y: ({ repeat }) => repeat || answer(true),
    n: ({ repeat }) => repeat || answer(false),
    u: ({ repeat }) => repeat || undo(),
    m: () => note.current?.focus(),
    k: () => show(at - 1),
    j: () => at + 1 < labels.length && show(at + 1),
  });
  useLayoutEffect(() => {
    if (note.current) note.current.value = label?.note ?? '';
  }, [at, label]);
  const labelled = labels.filter(Boolean).length;
  return (
    <>
      <div class="heading">
        <h2 class="title">{queue.question}</h2>
        <div class="tools" role="status">
          <progress value={labelled} max={labels.length} />
          <span class="note tight">{countOf({ passed: labelled, of: labels.length })} labelled</span>
        </div>
      </div>
      {queue.missing > 0 && (
        <Notice>No run on this machine has {counted(queue.missing, 'conversation')} of the sample.</Notice>
      )}
      {item ? (
        <RatedItem key={item.id} item={item} title={`Conversation ${countOf({ passed: at + 1, of: labels.length })}`} />
      ) : (
        <Empty title={labels.length > 0 ? 'That is all of them' : 'Nothing to label here'}>
          Your labels are in <code>labels/</code>, ready to commit.{' '}
          <a href={links.run(run)}>See what they say about the run</a>
        </Empty>
      )}
      <div class="dock">
        {problem && <Notice tone="bad">Not saved. {problem}</Notice>}
        <div class="tools">
          <button
            type="button"
            class="button answer good"
            disabled={!item}
            aria-pressed={label?.passed === true}
            onClick={() => answer(true)}
          >
            Yes <kbd>Y</kbd>
          </button>
          <button
            type="button"
            class="button answer bad"
            disabled={!item}
            aria-pressed={label?.passed === false}
            onClick={() => answer(false)}
          >
            No <kbd>N</kbd>
          </button>
          <label class="search">
            <input
              ref={note}
              aria-label="Note"
              placeholder="Add a note"
              maxLength={4000}
              disabled={!item}
              onKeyDown={({ key, currentTarget }) => (key === 'Enter' || key === 'Escape') && currentTarget.blur()}
              onChange={({ currentTarget }) => label && rating.set(at, { ...label, note: currentTarget.value })}
            />
            <kbd>M</kbd>
          </label>
          <button type="button" class="button" disabled={!canUndo} onClick={undo}>
            Undo <kbd>U</kbd>
          </button>
          <button type="button" class="button" disabled={at === 0} onClick={() => show(at - 1)}>
            Back <kbd>K</kbd>
          </button>
          <button type="button" class="button" disabled={at + 1 >= labels.length} onClick={() => show(at + 1)}>
            Skip <kbd>J</kbd>
          </button>
        </div>
      </div>
    </>
  );
}
