import type { JSX } from 'preact';
import { Button } from '../parts/basics.tsx';

const MAX_NOTE_LENGTH = 4000;
const MAX_NOTE_ROWS = 4;

/** A button's handlers, for an action that a double click or a held Enter must not repeat. */
export function singleClick(
  action: () => void,
): Pick<JSX.IntrinsicElements['button'], 'onClick' | 'onKeyDown' | 'onMouseDown'> {
  return {
    onClick: ({ detail }) => detail > 1 || action(),
    // A click must not leave the focus here, or the Space that was meant to scroll would press it again.
    onMouseDown: (event) => event.preventDefault(),
    onKeyDown: (event) => event.repeat && event.key === 'Enter' && event.preventDefault(),
  };
}

interface AnswerButtonsProps {
  chosen: boolean | undefined;
  isEnabled: boolean;
  hasKeys?: boolean;
  onAnswer(passed: boolean): void;
}

export function AnswerButtons({ chosen, isEnabled, hasKeys, onAnswer }: AnswerButtonsProps): JSX.Element[] {
  return [true, false].map((passed) => (
    <Button
      key={String(passed)}
      variant={`answer ${passed ? 'good' : 'bad'}`}
      aria-disabled={!isEnabled}
      aria-pressed={chosen === passed}
      {...singleClick(() => isEnabled && onAnswer(passed))}
    >
      {passed ? 'Yes' : 'No'} {hasKeys && <kbd>{passed ? 'Y' : 'N'}</kbd>}
    </Button>
  ));
}

interface NoteFieldProps {
  value: string;
  disabled?: boolean;
  shortcut?: string;
  onType(text: string): void;
  onBlur?(): void;
}

/** A text area, because a one-line field would drop the line breaks of a note from a sheet. */
export function NoteField({ value, disabled, shortcut, onType, onBlur }: NoteFieldProps): JSX.Element {
  function leaveOnEnter(event: KeyboardEvent): void {
    if (event.isComposing || !(event.key === 'Escape' || (event.key === 'Enter' && !event.shiftKey))) return;
    event.preventDefault();
    (event.currentTarget as HTMLElement).blur();
  }
  return (
    <label class="search note-field">
      <textarea
        aria-label="Note"
        placeholder="Add a note"
        dir="auto"
        rows={Math.min(MAX_NOTE_ROWS, value.split('\n').length)}
        maxLength={MAX_NOTE_LENGTH}
        disabled={disabled}
        value={value}
        onInput={({ currentTarget }) => onType(currentTarget.value)}
        onKeyDown={leaveOnEnter}
        onBlur={onBlur}
      />
      {shortcut && <kbd>{shortcut}</kbd>}
    </label>
  );
}
