import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { countOf } from '../../../format/numbers.ts';
import { counted } from '../../../util/text.ts';
import type { Queue } from '../../data/labelling.ts';
import { links } from '../../links.ts';
import { replace, useKeys } from '../navigation.ts';
import { Button, Empty, Notice, View } from '../parts/basics.tsx';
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
  const { run, criterion } = props;
  const [rater, setRater] = useRater();
  const crumbs = (
    <>
      <a class="crumb" href={links.labelling(run)}>
        Label
      </a>
      <h1 class="crumb">{criterionText(criterion)}</h1>
      {rater && <span class="note aside tight">Rater: {rater}</span>}
    </>
  );
  return (
    <Frame title="Label" crumbs={crumbs}>
      {rater ? (
        <View name="queue" input={{ run, criterion, rater }} once>
          {(queue) => <Labeller {...props} rater={rater} queue={queue} />}
        </View>
      ) : (
        <RaterForm onName={setRater} />
      )}
    </Frame>
  );
}

/** The first unlabelled index from `start`, wrapping around. When all are labelled, the length. */
function nextUnlabelled(labels: Queue['labels'], start: number): number {
  return [labels.indexOf(null, start), labels.indexOf(null), labels.length].find((index) => index >= 0) ?? 0;
}

function Labeller({ run, criterion, item: asked, rater, queue }: Props & { rater: string; queue: Queue }): JSX.Element {
  const { labels, problem, canUndo, ...rating } = useRating(queue, rater);
  const at = queue.items[Number(asked) - 1] ? Number(asked) - 1 : nextUnlabelled(asked ? labels : queue.labels, 0);
  const [item, label] = [queue.items[at], labels[at]];
  const note = useRef<HTMLInputElement>(null);
  const show = (index = -1): void => void (index >= 0 && replace(links.queue(run, criterion, index + 1)));
  async function answer(passed: boolean): Promise<void> {
    const saved = item && (await rating.set(at, { passed, note: note.current?.value }));
    if (saved) show(nextUnlabelled(saved, at + 1));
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
        <h2>{queue.question}</h2>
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
          <Button
            variant="answer good"
            disabled={!item}
            aria-pressed={label?.passed === true}
            onClick={() => answer(true)}
          >
            Yes <kbd>Y</kbd>
          </Button>
          <Button
            variant="answer bad"
            disabled={!item}
            aria-pressed={label?.passed === false}
            onClick={() => answer(false)}
          >
            No <kbd>N</kbd>
          </Button>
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
          <Button disabled={!canUndo} onClick={undo}>
            Undo <kbd>U</kbd>
          </Button>
          <Button disabled={at === 0} onClick={() => show(at - 1)}>
            Back <kbd>K</kbd>
          </Button>
          <Button disabled={at + 1 >= labels.length} onClick={() => show(at + 1)}>
            Skip <kbd>J</kbd>
          </Button>
        </div>
      </div>
    </>
  );
}
