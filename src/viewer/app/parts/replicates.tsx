import type { JSX } from 'preact';
import { isFlaky } from '../../../features/metrics/index.ts';
import { passedText } from '../../../format/numbers.ts';
import { grouped } from '../../../util/text.ts';
import { type Filters, NOT_FINISHED, type ReplicateMark, type ScenarioTally } from '../../data/search.ts';
import { links } from '../../links.ts';
import { Badge, Mark, STATUS_TONES } from './basics.tsx';

interface ReplicatesProps {
  run: string;
  marks: readonly ReplicateMark[];
  /** How many there are, if `marks` is only some of them. */
  total?: number;
  current?: number;
  filters?: Filters;
}

/** A scenario's conversations, each as its number and outcome. */
export function Replicates({ run, marks, total = marks.length, current, filters }: ReplicatesProps): JSX.Element {
  const [first] = marks;
  return (
    <span class="replicates">
      {marks.map((mark) => {
        const { replicate, standing, ending } = mark;
        const name = `Replicate ${replicate}, ${ending === NOT_FINISHED ? 'not finished' : standing}`;
        const content = (
          <>
            <Mark tone={STATUS_TONES[standing]} label={ending === NOT_FINISHED ? name : undefined} />
            {replicate}
          </>
        );
        return ending === NOT_FINISHED ? (
          <span key={replicate} class="replicate" title={name}>
            {content}
          </span>
        ) : (
          <a
            key={replicate}
            class="replicate"
            href={links.conversation(run, mark, filters)}
            title={name}
            aria-label={name}
            aria-current={replicate === current || undefined}
          >
            {content}
          </a>
        );
      })}
      {first && total > marks.length && (
        <a href={links.scenario(run, first.scenario)}>{grouped(total - marks.length)} more</a>
      )}
    </span>
  );
}

/** Such as "3 of 5 passed", with a badge if the scenario is flaky. */
export function ScenarioResult({ tally }: { tally: ScenarioTally }): JSX.Element {
  return (
    <span>
      {tally.of > 0 ? passedText(tally, tally.unscored) : 'Unscored'}{' '}
      {isFlaky(tally) && <Badge tone="warn">Flaky</Badge>}
    </span>
  );
}
