import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

const KEY = 'sparring.rater';

/** The name is kept by the browser rather than in the URL, so that a shared link never labels as someone else. */
export function useRater(): [string, (name: string) => void] {
  const [rater, setRater] = useState(() => localStorage.getItem(KEY) ?? '');
  return [
    rater,
    (name) => {
      localStorage.setItem(KEY, name);
      setRater(name);
    },
  ];
}

export function RaterForm({ onName }: { onName(name: string): void }): JSX.Element {
  function onSubmit(event: SubmitEvent): void {
    event.preventDefault();
    onName(String(new FormData(event.currentTarget as HTMLFormElement).get('rater')).trim());
  }
  return (
    <form class="empty" onSubmit={onSubmit}>
      <h2>Who is labelling?</h2>
      <p>
        Your name is saved with each label in <code>labels/</code>. You will see no automatic verdict, and no one else's
        answers.
      </p>
      <div class="tools">
        <input
          name="rater"
          aria-label="Your name"
          placeholder="Your name"
          required
          maxLength={100}
          ref={(input) => input?.focus()}
        />
        <button type="submit" class="button primary">
          Continue
        </button>
      </div>
    </form>
  );
}
