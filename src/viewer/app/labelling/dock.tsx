import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useKeys } from '../navigation.ts';
import { Button, Notice } from '../parts/basics.tsx';
import { AnswerButtons, NoteField, singleClick } from './controls.tsx';
import { answerWord, type RatingSession } from './session.ts';

interface Props {
  session: RatingSession;
  /** Of the conversation on the screen. Absent at the end of the queue. */
  id?: string;
  canAnswer: boolean;
  onAnswer(passed: boolean): void;
  onUndo(): void;
  onBack?(): void;
  onSkip?(): void;
}

/** The queue's controls and their keys, at the foot of the window. */
export function Dock({ session, id, canAnswer, onAnswer, onUndo, onBack, onSkip }: Props): JSX.Element {
  const dock = useRef<HTMLDivElement>(null);
  useKeys({
    y: ({ repeat }) => repeat || onAnswer(true),
    n: ({ repeat }) => repeat || onAnswer(false),
    u: ({ repeat }) => repeat || onUndo(),
    m: () => dock.current?.querySelector('textarea')?.focus(),
    k: () => onBack?.(),
    j: () => onSkip?.(),
  });
  // Notices and a long note make it taller, and it must never cover the last lines of the conversation.
  useLayoutEffect(() => dock.current?.parentElement?.style.setProperty('--dock', `${dock.current.offsetHeight}px`));
  const change = describeOutsideChange(session, id);
  return (
    <div class="dock" ref={dock}>
      {session.problem && <Notice tone="bad">Not saved. {session.problem}</Notice>}
      {session.noteProblem && !session.problem && (
        <Notice tone="bad">
          A note is not saved yet, and this browser keeps it until it is. {session.noteProblem}
        </Notice>
      )}
      {change && (
        <div role="alert">
          <Notice>{change}</Notice>
        </div>
      )}
      <div class="tools">
        <AnswerButtons
          chosen={id ? session.answerOf(id).passed : undefined}
          isEnabled={id !== undefined && canAnswer}
          hasKeys
          onAnswer={onAnswer}
        />
        <NoteField
          value={id ? session.noteOf(id) : ''}
          disabled={!id}
          shortcut="M"
          onType={(text) => id && session.type(id, text)}
          onBlur={() => session.saveNotes()}
        />
        <Button disabled={!session.canUndo} {...singleClick(onUndo)}>
          Undo <kbd>U</kbd>
        </Button>
        <Button disabled={!onBack} onClick={onBack}>
          Back <kbd>K</kbd>
        </Button>
        <Button disabled={!onSkip} onClick={onSkip}>
          Skip <kbd>J</kbd>
        </Button>
      </div>
    </div>
  );
}

function describeOutsideChange(session: RatingSession, shownId: string | undefined): string | undefined {
  const { id, refused } = session.outsideChange ?? {};
  if (!id || (id !== shownId && refused !== 'answer')) return undefined;
  const which = id === shownId ? 'This' : `Conversation ${session.queue.items.findIndex((item) => item.id === id) + 1}`;
  const word = answerWord(session.answerOf(id).passed);
  const change = `${which} was changed under your name in another tab or a sheet, and now has ${word ? `the answer ${word}` : 'no answer'}.`;
  if (refused === 'undo') return `Not undone. ${change}`;
  return refused ? `Not saved. ${change} Answer again to replace that.` : change;
}
