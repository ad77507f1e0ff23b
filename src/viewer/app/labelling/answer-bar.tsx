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
  isTyping(): boolean;
  /** Words were typed outside the note field since the conversation was opened. */
  hasTyped: boolean;
  onAnswer(passed: boolean): void;
  onUndo(): void;
  onBack?(): void;
  onSkip?(): void;
}

/** The queue's controls and their keys, at the foot of the window. */
export function AnswerBar(props: Props): JSX.Element {
  const { session, id, canAnswer, isTyping, hasTyped, onAnswer, onUndo, onBack, onSkip } = props;
  const bar = useRef<HTMLDivElement>(null);
  useKeys({
    y: ({ repeat }) => repeat || onAnswer(true),
    n: ({ repeat }) => repeat || onAnswer(false),
    u: ({ repeat }) => repeat || isTyping() || onUndo(),
    m: () => isTyping() || bar.current?.querySelector('textarea')?.focus(),
    k: () => isTyping() || onBack?.(),
    j: () => isTyping() || onSkip?.(),
  });
  // Notices and a long note make it taller, and it must never cover the last lines of the conversation.
  useLayoutEffect(() => bar.current?.parentElement?.style.setProperty('--answer-bar', `${bar.current.offsetHeight}px`));
  const change = describeOutsideChange(session, id);
  return (
    <div class="answer-bar" ref={bar}>
      {session.problem && (
        <Notice tone="bad">
          Not saved
          {session.failedId && session.failedId !== id && ` for conversation ${session.numberOf(session.failedId)}`}.{' '}
          {session.problem}
        </Notice>
      )}
      {hasTyped && (
        <div role="alert">
          <Notice>
            To write a note, press M first: outside its field, letters are keys. {describeLastChange(session)}
          </Notice>
        </div>
      )}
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

/** The first letter of what was typed may have made it. */
function describeLastChange(session: RatingSession): string {
  const id = session.lastChangedId;
  return id
    ? `Your last change was to conversation ${session.numberOf(id)}, which now has ${answerText(session, id)}.`
    : '';
}

function answerText(session: RatingSession, id: string): string {
  const word = answerWord(session.answerOf(id).passed);
  return word ? `the answer ${word}` : 'no answer';
}

function describeOutsideChange(session: RatingSession, shownId: string | undefined): string | undefined {
  const { id, refused, isOfNote } = session.outsideChange ?? {};
  if (!id || (id !== shownId && refused !== 'answer')) return undefined;
  const which = id === shownId ? 'This' : `Conversation ${session.numberOf(id)}`;
  if (isOfNote) return 'The note was changed under your name in another tab or a sheet.';
  const change = `${which} was changed under your name in another tab or a sheet, and now has ${answerText(session, id)}.`;
  if (refused === 'undo') return `Not undone. ${change}`;
  return refused ? `Not saved. ${change} Answer again to replace that.` : change;
}
