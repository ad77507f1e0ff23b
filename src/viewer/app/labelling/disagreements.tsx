import type { JSX } from 'preact';
import { useContext, useState } from 'preact/hooks';
import { placeText } from '../../../features/labels/index.ts';
import { countOf } from '../../../format/numbers.ts';
import { messageOf } from '../../../util/errors.ts';
import type { Agreement } from '../../data/agreement.ts';
import { post, Stamp } from '../data.ts';
import { Badge, Button, Card, Empty, Notice, View } from '../parts/basics.tsx';
import { useShowMore } from '../parts/table.tsx';
import { criterionText } from '../text.ts';
import { AnswerButtons, NoteField, singleClick } from './controls.tsx';
import { RatedItem } from './rated-item.tsx';
import { RaterForm, RaterFrame } from './rater.tsx';
import { answerWord } from './session.ts';

interface Subject {
  run: string;
  criterion: string;
  by: string;
  onSaved(): void;
}

type Disagreement = Agreement['disagreements'][number];

export function DisagreementsPage({ run, criterion }: Pick<Subject, 'run' | 'criterion'>): JSX.Element {
  // A decision made here shows at once, without waiting for the next poll.
  const [saves, setSaves] = useState(0);
  const stamp = `${useContext(Stamp)} ${saves}`;
  const onSaved = (): void => setSaves((count) => count + 1);
  const askName = (onName: (name: string) => void): JSX.Element => (
    <RaterForm title="Who is settling?" onName={onName}>
      Your name is saved with each decision. You will see the raters' answers, so finish your own labels first.
    </RaterForm>
  );
  return (
    <RaterFrame run={run} title={`Disagreements: ${criterionText(criterion)}`} askName={askName}>
      {(by) => (
        <Stamp.Provider value={stamp}>
          <View name="agreement" input={{ run }}>
            {(all) => {
              const agreement = all.find((entry) => entry.criterion === criterion);
              if (!agreement?.disagreements.length) return <Empty title="The raters differ on no conversation" />;
              return <Disagreements subject={{ run, criterion, by, onSaved }} of={agreement} />;
            }}
          </View>
        </Stamp.Provider>
      )}
    </RaterFrame>
  );
}

/** They stay in the sample's order, so that nothing moves under the pointer when one is settled. */
function Disagreements({ subject, of }: { subject: Subject; of: Agreement }): JSX.Element {
  const { question, disagreements, isTooWeak } = of;
  const [shown, more] = useShowMore(disagreements, 50);
  const settled = disagreements.filter((one) => one.settled).length;
  return (
    <>
      <div class="heading">
        <h2>{question}</h2>
        <div class="tools" role="status">
          <progress value={settled} max={disagreements.length} aria-label="Settled" />
          <span class="note tight">{countOf({ passed: settled, of: disagreements.length })} settled</span>
        </div>
      </div>
      {isTooWeak && (
        <Notice>
          The raters differ so often that the answers they share may be chance too, so settling these will not calibrate
          the verdict. Read them together, agree on what passes, and rate the sample again.
        </Notice>
      )}
      {shown.map((one) => (
        <DisagreementCard key={one.id} subject={subject} of={one} />
      ))}
      {more}
    </>
  );
}

function DisagreementCard({ subject, of }: { subject: Subject; of: Disagreement }): JSX.Element {
  const { id, labels, settled, settlement } = of;
  const [isOpen, setOpen] = useState(false);
  return (
    <Card title={placeText(of)} tools={<Badge tone={settled ? 'plain' : 'warn'}>{settled ? 'Settled' : 'Open'}</Badge>}>
      <ul class="opinions">
        {labels.map(({ rater, passed, note }) => (
          <Opinion key={rater} who={rater} passed={passed} note={note} />
        ))}
        {settlement && (
          <Opinion {...settlement} who={`${settled ? 'Settled' : 'Settled earlier'} by ${settlement.by}`} />
        )}
      </ul>
      <details class="settle" onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>{settled ? 'Read it, or decide again' : 'Read it and settle'}</summary>
        {isOpen && (
          <>
            <View name="ratedItem" input={{ run: subject.run, criterion: subject.criterion, id }} once>
              {(item) => <RatedItem item={item} title="What was asked" />}
            </View>
            <SettleForm {...subject} of={of} />
          </>
        )}
      </details>
    </Card>
  );
}

function Opinion({ who, passed, note }: { who: string; passed: boolean; note?: string }): JSX.Element {
  return (
    <li>
      <Badge tone={passed ? 'good' : 'bad'}>{passed ? 'Yes' : 'No'}</Badge>
      <div>
        <b>{who}</b>
        {note && <p dir="auto">{note}</p>}
      </div>
    </li>
  );
}

function SettleForm({ by, onSaved, of }: Subject & { of: Disagreement }): JSX.Element {
  const { id, version, settled, settlement } = of;
  const draftKey = `sparring.settlement ${id} ${by}`;
  const [draft, setDraft] = useState(() => localStorage.getItem(draftKey));
  const [problem, setProblem] = useState('');
  const note = draft ?? (settlement?.by === by ? settlement.note : undefined) ?? '';
  function keepDraft(text: string | null): void {
    if (text === null) localStorage.removeItem(draftKey);
    else localStorage.setItem(draftKey, text);
    setDraft(text);
  }
  async function settle(passed?: boolean): Promise<void> {
    try {
      await post('settle', { id, by, passed: answerWord(passed), note, seen: version });
      // Reopening removes the stored note, so its words stay in the field.
      keepDraft(passed === undefined ? (draft ?? settlement?.note ?? null) : null);
      setProblem('');
    } catch (error) {
      setProblem(messageOf(error));
    }
    onSaved();
  }
  return (
    <>
      {problem && <Notice tone="bad">Not saved. {problem}</Notice>}
      <div class="tools">
        <NoteField value={note} onType={keepDraft} />
        <AnswerButtons chosen={settled ? settlement?.passed : undefined} isEnabled onAnswer={settle} />
        {settled && <Button {...singleClick(settle)}>Reopen</Button>}
      </div>
    </>
  );
}
