import type { JSX } from 'preact';
import { useContext, useLayoutEffect, useReducer, useRef, useState } from 'preact/hooks';
import { countOf } from '../../../format/numbers.ts';
import { counted } from '../../../util/text.ts';
import type { Progress } from '../../data/labelling.ts';
import { links } from '../../links.ts';
import { Stamp } from '../data.ts';
import { replace } from '../navigation.ts';
import { Loaded, Notice } from '../parts/basics.tsx';
import { criterionText } from '../text.ts';
import { AnswerBar } from './answer-bar.tsx';
import { RatedItem } from './rated-item.tsx';
import { cameFromRun, questionsLink, RaterFrame } from './rater.tsx';
import { useReadingPause } from './reading-pause.ts';
import { SampleForm } from './sample-form.tsx';
import { RatingSession } from './session.ts';

interface Props {
  run: string;
  criterion: string;
  /** From 1. One past the last is the end of the queue. */
  item?: string;
}

export function QueuePage(props: Props): JSX.Element {
  return (
    <RaterFrame run={props.run} title={criterionText(props.criterion)}>
      {(rater) => <OpenQueue {...props} rater={rater} />}
    </RaterFrame>
  );
}

function OpenQueue({ run, criterion, item, rater }: Props & { rater: string }): JSX.Element {
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);
  const [session] = useState(() => new RatingSession({ run, criterion, rater }, redraw));
  useLayoutEffect(() => void session.refresh(), [useContext(Stamp)]);
  useLayoutEffect(() => {
    const save = (): void => void session.saveNotes();
    addEventListener('pagehide', save);
    return () => removeEventListener('pagehide', save);
  }, []);
  const { progress, problem } = session;
  return (
    <Loaded view={progress ? { data: progress } : { error: problem }}>
      {(loaded) => <Labeller run={run} criterion={criterion} item={item} session={session} progress={loaded} />}
    </Loaded>
  );
}

/** The first unlabelled index from `start`, wrapping around. When all are labelled, the length. */
function nextUnlabelled(session: RatingSession, start: number): number {
  const isLabelled = session.queue.items.map(({ id }) => session.answerOf(id).passed !== undefined);
  return (
    [isLabelled.indexOf(false, start), isLabelled.indexOf(false), isLabelled.length].find((index) => index >= 0) ?? 0
  );
}

function Labeller(props: Props & { session: RatingSession; progress: Progress }): JSX.Element {
  const { run, criterion, session, progress } = props;
  const { items, missing } = session.queue;
  // Worked out once, so that an answer from another tab never swaps the conversation that is being read.
  const [first] = useState(() => nextUnlabelled(session, 0));
  const asked = Number(props.item) - 1;
  const at = Number.isInteger(asked) && asked >= 0 && asked <= items.length ? asked : first;
  const item = items[at];
  const [hasTyped, setHasTyped] = useState(false);
  const pause = useReadingPause(() => setHasTyped(true));
  const reading = useRef<HTMLDivElement>(null);
  function show(index: number): void {
    if (index < 0) return;
    pause.start();
    setHasTyped(pause.isTyping());
    replace(links.queue(run, criterion, index + 1));
  }

  useLayoutEffect(() => {
    session.shownId = item?.id;
    // Off the button that was pressed, so that Space scrolls and Enter does nothing.
    reading.current?.focus({ preventScroll: true });
    return () => {
      session.shownId = undefined;
      void session.saveNotes();
    };
  }, [item?.id]);
  useLayoutEffect(() => void (session.outsideChange && pause.start()), [session.outsideChange]);

  async function answer(passed: boolean): Promise<void> {
    if (!item || session.isAnswering || pause.isOn()) return;
    const isSaved = await session.answer(item.id, passed);
    if (!isSaved || session.shownId !== item.id) return;
    show(nextUnlabelled(session, at + 1));
  }
  async function undo(): Promise<void> {
    const undone = await session.undo();
    if (reading.current) show(items.findIndex(({ id }) => id === undone));
  }

  const labelled = items.filter(({ id }) => session.answerOf(id).passed !== undefined).length;
  return (
    <>
      <div class="heading">
        <h2>{progress.question}</h2>
        <div class="tools" role="status">
          <progress value={labelled} max={items.length} aria-label="Labelled by you" />
          <span class="note tight">{countOf({ passed: labelled, of: items.length })} labelled</span>
        </div>
      </div>
      {missing > 0 && <Notice>No run on this machine has {counted(missing, 'conversation')} of the sample.</Notice>}
      <div ref={reading} class="reading" tabIndex={-1}>
        {item ? (
          <RatedItem
            key={item.id}
            item={item}
            title={`Conversation ${countOf({ passed: at + 1, of: items.length })}`}
          />
        ) : (
          <QueueEnd {...props} left={items.length - labelled} />
        )}
      </div>
      <AnswerBar
        session={session}
        id={item?.id}
        canAnswer={!session.isAnswering && !pause.isOn()}
        isTyping={pause.isTyping}
        hasTyped={hasTyped}
        onAnswer={answer}
        onUndo={undo}
        onBack={at > 0 ? () => show(at - 1) : undefined}
        onSkip={item && (() => show(at + 1))}
      />
    </>
  );
}

function QueueEnd(props: Props & { session: RatingSession; progress: Progress; left: number }): JSX.Element {
  const { run, criterion, session, progress, left } = props;
  const done = session.queue.items.length > 0 ? 'That is all of them' : 'Nothing to label here';
  return (
    <div class="empty">
      <h2>{progress.sampled === 0 ? 'No sample has been drawn yet' : left > 0 ? `${left} left to label` : done}</h2>
      {left > 0 ? (
        <a class="button primary" href={links.queue(run, criterion, nextUnlabelled(session, 0) + 1)}>
          Go to the first of them
        </a>
      ) : (
        progress.labelled > 0 && <p>Your answers are saved.</p>
      )}
      {progress.warning && <Notice>{progress.warning}</Notice>}
      <SampleForm key={progress.sampled} run={progress.runId} of={progress} onDrawn={() => session.refresh()} />
      <p>
        <a href={questionsLink(run)}>Other questions</a>
        {cameFromRun() && (
          <>
            {' · '}
            <a href={links.run(run)}>See what they say about the run</a>
          </>
        )}
      </p>
    </div>
  );
}
