import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf } from '../../../util/errors.ts';
import type { RatingQuestion } from '../../data/labelling.ts';
import { post } from '../data.ts';
import { Button } from '../parts/basics.tsx';
import { submittedValue } from './rater.tsx';

/** Draws a sample, or enlarges it. Nothing where the run has no more to give. */
export function SampleForm(props: { run: string; of: RatingQuestion; onDrawn(): void }): JSX.Element | null {
  const { criterion, sampled, needed, available, suggested } = props.of;
  const [typed, setTyped] = useState<string>();
  const [problem, setProblem] = useState('');
  if (sampled > 0 && sampled >= available) return null;
  const size = typed ?? String(Math.max(1, suggested));
  function draw(event: SubmitEvent): void {
    post('draw', { run: props.run, criterion, size: submittedValue(event, 'size') }).then(props.onDrawn, (error) =>
      setProblem(messageOf(error)),
    );
  }
  return (
    <form class="draw" onSubmit={draw}>
      <div class="tools">
        <input
          name="size"
          type="number"
          aria-label="Sample size"
          min={sampled + 1}
          required
          value={size}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        />
        <Button type="submit">{sampled > 0 ? 'Enlarge sample' : 'Draw sample'}</Button>
      </div>
      {size && Number(size) < needed && needed <= available && <p class="note warn">It takes at least {needed}.</p>}
      {problem && (
        <p class="note bad" role="alert">
          {problem}
        </p>
      )}
    </form>
  );
}
