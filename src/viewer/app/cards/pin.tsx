import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { hasGoal } from '../../../features/pin/index.ts';
import type { ConversationReport } from '../../../features/runs/index.ts';
import { messageOf } from '../../../util/errors.ts';
import type { PinOutcome } from '../../data/pin.ts';
import { post, snapshot, useView } from '../data.ts';
import { Button, Card, Notice } from '../parts/basics.tsx';

/** Nothing where there is no project to write to, or no message to replay. */
export function PinCard(report: ConversationReport): JSX.Element | null {
  const { data: project } = useView('project', {});
  const [isOpen, setOpen] = useState(false);
  const [outcome, setOutcome] = useState<PinOutcome>();
  if (snapshot || !project?.exists || report.result.turns === 0) return null;
  function onPinned(pinned: PinOutcome): void {
    setOutcome(pinned);
    setOpen(false);
  }
  const toggle = (
    <Button aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
      {isOpen ? 'Cancel' : outcome ? 'Pin again…' : 'Pin…'}
    </Button>
  );
  return (
    <Card title="Regression test" tools={toggle}>
      {isOpen && <PinForm report={report} onPinned={onPinned} />}
      <div class="pinned" role="status">
        {outcome && !isOpen && <Outcome {...outcome} />}
      </div>
    </Card>
  );
}

function PinForm(props: { report: ConversationReport; onPinned(outcome: PinOutcome): void }): JSX.Element {
  const { runId: run, record, scenario } = props.report;
  const [isBusy, setBusy] = useState(false);
  const [accepts, setAccepts] = useState(false);
  const [problem, setProblem] = useState('');
  const keepsGoal = scenario !== undefined && hasGoal(scenario);
  const form = useRef<HTMLFormElement>(null);
  // The side column scrolls by itself, and would hide the form's button.
  useLayoutEffect(() => void form.current?.scrollIntoView({ block: 'nearest' }), []);
  function submit(event: SubmitEvent): void {
    event.preventDefault();
    if (isBusy) return;
    const typed = [...new FormData(event.target as HTMLFormElement)].map(([name, value]) => [name, `${value}`.trim()]);
    setBusy(true);
    setProblem('');
    post('pin', { ...Object.fromEntries(typed), run, scenario: record.scenario, replicate: String(record.replicate) })
      .then(props.onPinned, (error) => setProblem(messageOf(error)))
      .finally(() => setBusy(false));
  }
  return (
    <form ref={form} class="pin" onSubmit={submit}>
      <p class="note">This writes a new scenario that replays the user's messages. No file is replaced.</p>
      <Field name="id" label="Id" hint="Chosen for you" />
      {!keepsGoal && (
        <label class="choice">
          <input type="checkbox" name="accept" checked={accepts} onChange={() => setAccepts(!accepts)} />
          The agent did the right thing, so its calls are the goal
        </label>
      )}
      <Field
        name="goal"
        label="What should have happened"
        hint={keepsGoal ? "The scenario's goal" : 'Prose, or refund: { order: A-7 }'}
        disabled={accepts}
      />
      <Field name="intent" label="What the user asks for" hint="As before" />
      <Field name="expect" label="A statement for the judge" hint="None" />
      {problem && <Notice tone="bad">{problem}</Notice>}
      <Button type="submit" variant="primary" aria-disabled={isBusy}>
        {isBusy ? 'Pinning…' : 'Pin as a test'}
      </Button>
    </form>
  );
}

function Field(props: { name: string; label: string; hint: string; disabled?: boolean }): JSX.Element {
  return (
    <label>
      {props.label}
      <input name={props.name} placeholder={props.hint} disabled={props.disabled} autocomplete="off" dir="auto" />
    </label>
  );
}

function Outcome({ status, headline, details, notes, next: [advice, command] }: PinOutcome): JSX.Element {
  return (
    <>
      <Notice tone={status === 'draft' ? 'warn' : 'good'}>
        <b>{headline}</b>
        <p>
          {command ? `${advice}: ` : advice}
          {command && <code class="command">{command}</code>}
        </p>
      </Notice>
      {notes.map((note) => (
        <p key={note} class="note warn">
          {note}
        </p>
      ))}
      {details.length > 0 && <p class="note">{details.join(' ')}</p>}
    </>
  );
}
