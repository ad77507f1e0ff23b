import type { JSX } from 'preact';
import { shorten } from '../../../redact/cut.ts';
import { links } from '../../links.ts';
import { useView } from '../data.ts';
import { Notice } from './basics.tsx';

/** What a run lacks, and how to finish it. `isListed` is set on the list of the unscored, which it otherwise links to. */
export function Unfinished({ run, isListed }: { run: string; isListed?: boolean }): JSX.Element | null {
  const { data } = useView('unfinished', { run });
  if (!data) return null;
  const { sentence, stoppedBecause, reasons, steps } = data;
  return (
    <Notice>
      {isListed ? <b>{sentence}</b> : <a href={links.conversations(run, { standing: 'unscored' })}>{sentence}</a>}{' '}
      {stoppedBecause}
      {!isListed &&
        reasons.map(([conversations, reason]) => (
          <p key={reason} class="note clamp" title={reason}>
            {conversations}: {shorten(reason, 300)}
          </p>
        ))}
      {steps.map(([purpose, command]) => (
        <p key={purpose}>
          {purpose}
          {command && (
            <>
              : <code class="command">{command}</code>
            </>
          )}
        </p>
      ))}
    </Notice>
  );
}
