import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { countOf } from '../../../format/numbers.ts';
import { messageOf } from '../../../util/errors.ts';
import type { RatingQuestion } from '../../data/labelling.ts';
import { links } from '../../links.ts';
import { act, useView } from '../data.ts';
import { go } from '../navigation.ts';
import { Card, Loaded } from '../parts/basics.tsx';
import { RaterForm, useRater } from '../parts/rating.tsx';
import { useCapped } from '../parts/table.tsx';
import { criterionText } from '../text.ts';

export function LabellingPage({ run }: { run: string }): JSX.Element {
  const [rater, setRater] = useRater();
  const view = useView('questions', { run, rater });
  const all = view.data?.toSorted((a, b) => Number(!a.sampled) - Number(!b.sampled)) ?? [];
  const [questions, more] = useCapped(all, 3 + all.filter(({ sampled }) => sampled > 0).length);
  if (!rater) return <RaterForm onName={setRater} />;
  return (
    <Loaded view={view}>
      {() => (
        <Card
          title="What to label"
          note="A sample is recorded when it is drawn, and is never drawn again. Sheets use the same samples and labels."
          tools={
            <button type="button" class="button" title="Label as someone else" onClick={() => setRater('')}>
              <span class="muted">Rater</span> {rater}
            </button>
          }
        >
          <ul class="questions">
            {questions.map((question) => (
              <QuestionRow key={question.criterion} run={run} {...question} />
            ))}
          </ul>
          {more}
        </Card>
      )}
    </Loaded>
  );
}

function QuestionRow({
  run,
  criterion,
  question,
  sampled,
  labelled,
  usualSize,
}: RatingQuestion & { run: string }): JSX.Element {
  const [problem, setProblem] = useState('');
  function draw(event: SubmitEvent): void {
    event.preventDefault();
    const size = String(new FormData(event.currentTarget as HTMLFormElement).get('size'));
    act('draw', { run, criterion, size }).then(
      () => go(links.queue(run, criterion)),
      (error) => setProblem(messageOf(error)),
    );
  }
  return (
    <li aria-label={criterionText(criterion)}>
      <div>
        <b>{criterionText(criterion)}</b>
        <p class="note">{question}</p>
        {problem && (
          <p class="note bad" role="alert">
            {problem}
          </p>
        )}
      </div>
      {sampled > 0 ? (
        <div class="tools">
          <progress value={labelled} max={sampled} />
          <span class="note tight">{countOf({ passed: labelled, of: sampled })}</span>
          <a
            class={`button ${labelled < sampled ? 'primary' : ''}`}
            href={links.queue(run, criterion, labelled < sampled ? undefined : 1)}
          >
            {labelled === 0 ? 'Start' : labelled < sampled ? 'Continue' : 'Review'}
          </a>
        </div>
      ) : (
        <form class="tools" onSubmit={draw}>
          <input name="size" type="number" aria-label="Sample size" min={1} required defaultValue={usualSize} />
          <button type="submit" class="button">
            Draw sample
          </button>
        </form>
      )}
    </li>
  );
}
