import type { JSX } from 'preact';
import { listReasons } from '../../../features/metrics/index.ts';
import type { ConversationReport } from '../../../features/runs/index.ts';
import { truncate } from '../../../redact/cut.ts';
import { Notice } from './basics.tsx';
import { WhoseFault } from './blame.tsx';
import { useShowMore } from './table.tsx';

interface Props {
  report: ConversationReport;
  linkTo?(turn: number): string;
}

/** Why a conversation did not pass, in the sentences of `sparring show`. */
export function Reasons({ report, linkTo }: Props): JSX.Element | null {
  const { result } = report;
  const [reasons, more] = useShowMore(listReasons(result), 4);
  if (reasons.length === 0) return null;
  const hasFailed = result.verdict?.passed === false;
  return (
    <section class="why" aria-label={hasFailed ? 'Why it failed' : 'Why it is unscored'}>
      <Notice tone={hasFailed ? 'bad' : 'warn'} isAlert={false}>
        {reasons.map(({ sentence, turn }) => (
          <p key={sentence}>
            {truncate(sentence, 600)}{' '}
            {turn !== undefined && linkTo && (
              <a class="tight" href={linkTo(turn)}>
                Go to turn {turn}
              </a>
            )}
          </p>
        ))}
        {more}
        <WhoseFault {...report} />
      </Notice>
    </section>
  );
}
