import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { countOf } from '../../../format/numbers.ts';
import type { RatingQuestion } from '../../data/labelling.ts';
import { links } from '../../links.ts';
import { useView } from '../data.ts';
import { go } from '../navigation.ts';
import { Button, Card, Loaded } from '../parts/basics.tsx';
import { useShowMore } from '../parts/table.tsx';
import { criterionText } from '../text.ts';
import { RaterFrame } from './rater.tsx';
import { SampleForm } from './sample-form.tsx';

/** A rater's first page. */
export function QuestionsPage({ run }: { run: string }): JSX.Element {
  return <RaterFrame run={run}>{(rater) => <Questions run={run} rater={rater} />}</RaterFrame>;
}

export function Questions({
  run,
  rater,
  tools,
}: {
  run: string;
  rater: string;
  tools?: ComponentChildren;
}): JSX.Element {
  const view = useView('questions', { run, rater });
  const all = view.data?.toSorted((a, b) => Number(!a.sampled) - Number(!b.sampled)) ?? [];
  const [questions, more] = useShowMore(all, 3 + all.filter(({ sampled }) => sampled > 0).length);
  return (
    <Loaded view={view}>
      {() => (
        <Card
          title="What to label"
          note="A sample is recorded when it is drawn. It can grow, and is never drawn again."
          tools={tools}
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
  const { criterion, question, sampled, labelled, available, warning } = of;
  const [isEnlarging, setEnlarging] = useState(false);
  const hasForm = sampled === 0 || isEnlarging;
  return (
    <li aria-label={criterionText(criterion)}>
      <div>
        <b>{criterionText(criterion)}</b>
        <p class="note">{question}</p>
        {warning && <p class="note warn">{warning}</p>}
      </div>
      <div class="actions">
        {sampled > 0 && (
          <div class="tools">
            <progress value={labelled} max={sampled} aria-label="Labelled by you" />
            <span class="note tight">{countOf({ passed: labelled, of: sampled })}</span>
            {sampled < available && (
              <Button aria-expanded={isEnlarging} onClick={() => setEnlarging(!isEnlarging)}>
                Add more
              </Button>
            )}
            <a
              class={`button open ${labelled < sampled ? 'primary' : ''}`}
              href={links.queue(run, criterion, labelled < sampled ? undefined : 1)}
            >
              {labelled === 0 ? 'Start' : labelled < sampled ? 'Continue' : 'Review'}
            </a>
          </div>
        )}
        {hasForm && <SampleForm key={sampled} run={run} of={of} onDrawn={() => go(links.queue(run, criterion))} />}
      </div>
    </li>
  );
}
