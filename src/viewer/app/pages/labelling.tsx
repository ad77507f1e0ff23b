import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { counted, shellWord } from '../../../util/text.ts';
import type { Agreement } from '../../data/agreement.ts';
import { links } from '../../links.ts';
import { useView } from '../data.ts';
import { Questions } from '../labelling/questions.tsx';
import { RaterButton, RaterForm, rememberRunViews, useRater } from '../labelling/rater.tsx';
import { Card, Marked } from '../parts/basics.tsx';
import { criterionText } from '../text.ts';

export function LabellingPage({ run }: { run: string }): JSX.Element {
  const [rater, setRater] = useRater();
  const view = useView('agreement', { run });
  const { data: listing } = useView('listing', { run });
  useEffect(rememberRunViews, []);
  // The cards come together, so that no button moves under the pointer. Damaged labels are reported with the questions.
  if (!view.data && !view.error) return <p class="loading">Loading…</p>;
  const agreement = view.data ?? [];
  return (
    <>
      {agreement.length > 0 && (
        <Card title="What the labels say" note="From all raters and sheets, as the gate counts them.">
          <ul class="marked agreement">
            {agreement.map((entry) => (
              <AgreementRow key={entry.criterion} run={run} of={entry} />
            ))}
          </ul>
        </Card>
      )}
      {rater ? (
        <Questions key={rater} run={run} rater={rater} tools={<RaterButton rater={rater} onName={setRater} />} />
      ) : (
        <RaterForm onName={setRater} />
      )}
      {listing && <RaterLink run={listing.runId} />}
    </>
  );
}

function AgreementRow({ run, of }: { run: string; of: Agreement }): JSX.Element {
  const { criterion, isEnough, summary, disagreements } = of;
  const open = disagreements.filter(({ settled }) => !settled).length;
  return (
    <li>
      <Marked
        tone={isEnough ? 'good' : 'warn'}
        label={isEnough ? 'Enough' : 'Not enough'}
        title={criterionText(criterion)}
      >
        {summary}
        {disagreements.length > 0 && (
          <a href={links.disagreements(run, criterion)}>
            Raters differ on {counted(disagreements.length, 'conversation')}:{' '}
            {open > 0 ? `settle ${open}` : 'all settled'}
          </a>
        )}
      </Marked>
    </li>
  );
}

function RaterLink({ run }: { run: string }): JSX.Element {
  return (
    <Card
      title="Hand it to a rater"
      note="This link opens the questions, and leads to no verdict and no one else's answer."
    >
      <input
        class="link"
        aria-label="Link for raters"
        readOnly
        value={new URL(links.questions(run), location.href).href}
        onFocus={({ currentTarget }) => currentTarget.select()}
      />
      <p class="note">
        To start a viewer that has nothing else to show: <code>sparring view {shellWord(run)} --label</code>
      </p>
    </Card>
  );
}
