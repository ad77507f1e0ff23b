import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { countOf } from '../../../format/numbers.ts';
import { messageOf } from '../../../util/errors.ts';
import type { RatingQuestion } from '../../data/labelling.ts';
import { links } from '../../links.ts';
import { post, useView } from '../data.ts';
import { go } from '../navigation.ts';
import { Button, Card, Loaded } from '../parts/basics.tsx';
import { RaterForm, submittedValue, useRater } from '../parts/rating.tsx';
import { useShowMore } from '../parts/table.tsx';
import { criterionText } from '../text.ts';

export function LabellingPage({ run }: { run: string }): JSX.Element {
  const [rater, setRater] = useRater();
  const view = useView('questions', { run, rater });
  const all = view.data?.toSorted((a, b) => Number(!a.sampled) - Number(!b.sampled)) ?? [];
  const [questions, more] = useShowMore(all, 3 + all.filter(({ sampled }) => sampled > 0).length);
  if (!rater) return <RaterForm onName={setRater} />;
  return (
    <Loaded view={view}>
      {() => (
        <Card
          title="What to label"
          note="A sample is recorded when it is drawn, and is never drawn again. Sheets use the same samples and labels."
          tools={
            <Button title="Label as someone else" onClick={() => setRater('')}>
              <span class="muted">Rater</span> {rater}
            </Button>
          }
        >
          <ul class="questions">
            {questions.map((question) => (
              <QuestionRow key={question.criterion} run={run} of={question} />
            ))}
          </ul>
          {more}
        </Card>
      )}
    </Loaded>
  );
}

function QuestionRow({ run, of }: { run: string; of: RatingQuestion }): JSX.Element {
  const { criterion, question, sampled, labelled, usualSize } = of;
  const [problem, setProblem] = useState('');
  function draw(event: SubmitEvent): void {
    post('draw', { run, criterion, size: submittedValue(event, 'size') }).then(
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
          <Button type="submit">Draw sample</Button>
        </form>
      )}
    </li>
  );
}
