// Who is labelling in this tab, and the frame of the pages that they see.
import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { links } from '../../links.ts';
import { Button, type Parent } from '../parts/basics.tsx';
import { ICON } from '../parts/frame.tsx';

const RATER = 'sparring.rater';
const CAME_FROM_RUN = 'sparring.came-from-run';

/** Each tab keeps its own name. It is not in the URL, so that a shared link never labels as someone else. */
export function useRater(): [string, (name: string) => void] {
  const [rater, setRater] = useState(() => sessionStorage.getItem(RATER) ?? '');
  return [
    rater,
    (name) => {
      sessionStorage.setItem(RATER, name);
      setRater(name);
    },
  ];
}

/** The raters' pages link to a run's views only in a tab that has already shown them, so a rater is led to no verdict. */
export function rememberRunViews(): void {
  sessionStorage.setItem(CAME_FROM_RUN, 'yes');
}

export function cameFromRun(): boolean {
  return sessionStorage.getItem(CAME_FROM_RUN) !== null;
}

export function questionsLink(run: string): string {
  return cameFromRun() ? links.labelling(run) : links.questions(run);
}

/** Reads a field of a form, and keeps the browser from submitting it. */
export function submittedValue(event: SubmitEvent, name: string): string {
  event.preventDefault();
  return String(new FormData(event.currentTarget as HTMLFormElement).get(name));
}

export function RaterForm(props: Parent & { title?: string; onName(name: string): void }): JSX.Element {
  const { title = 'Who is labelling?', onName, children } = props;
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => field.current?.focus(), []);
  return (
    <form class="empty who" onSubmit={(event) => onName(submittedValue(event, 'rater').trim())}>
      <h2>{title}</h2>
      <p>
        {children ??
          "Your name is saved with each answer, so use the same one each time. While you label, you see no automatic verdict and no one else's answers."}
      </p>
      <div class="tools">
        <input ref={field} name="rater" aria-label="Your name" placeholder="Your name" required maxLength={100} />
        <Button type="submit" variant="primary">
          Continue
        </Button>
      </div>
    </form>
  );
}

export function RaterButton({ rater, onName }: { rater: string; onName(name: string): void }): JSX.Element {
  return (
    <Button variant="rater" title="Go on as someone else" onClick={() => onName('')}>
      <span class="muted">Rater</span> <bdi class="clamp">{rater}</bdi>
    </Button>
  );
}

interface RaterFrameProps {
  run: string;
  title?: string;
  /** In place of the form that asks a rater's name. */
  askName?(onName: (name: string) => void): JSX.Element;
  children(rater: string): ComponentChildren;
}

/** Asks for a name first. It has no link to the list of runs, whose scores would lead a rater. */
export function RaterFrame({ run, title, askName, children }: RaterFrameProps): JSX.Element {
  const [rater, setRater] = useRater();
  useEffect(() => {
    document.title = [rater, 'Label', 'Sparring'].filter(Boolean).join(' · ');
  }, [rater]);
  return (
    <>
      <header class="top">
        <div class="crumbs">
          <span class="brand">
            <img src={ICON} alt="" />
            <span>Sparring</span>
          </span>
          {title && (
            <a class="crumb" href={questionsLink(run)}>
              Label
            </a>
          )}
          <h1 class="crumb">{title ?? 'Label'}</h1>
          {rater && <RaterButton rater={rater} onName={setRater} />}
        </div>
      </header>
      <main key={rater}>{rater ? children(rater) : (askName?.(setRater) ?? <RaterForm onName={setRater} />)}</main>
    </>
  );
}
