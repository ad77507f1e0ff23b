import type { ComponentChildren, JSX } from 'preact';
import { readCalls } from '../../../check/calls.ts';
import type { ConversationReport } from '../../../features/runs/index.ts';
import { percent } from '../../../format/numbers.ts';
import { describeFault, type InjectedFault } from '../../../record/injected-fault.ts';
import type { RecordEvent, ToolEvent } from '../../../record/record.ts';
import { shorten } from '../../../redact/cut.ts';
import { visitHeading } from '../../../scenario/visits.ts';
import { useRemembered } from '../places.ts';
import { endingText } from '../text.ts';
import { Badge, Mark, type Tone } from './basics.tsx';
import { Highlighted, useIsFound } from './highlighted.tsx';
import { AgentMessage, UserMessage } from './messages.tsx';

/** The turns in order, including any in which a check broke but nothing was said. */
export function listTurns({ record, result }: ConversationReport): number[] {
  const turns = [...record.events, ...(result.verdict?.checks ?? [])].flatMap(({ turn }) => turn ?? []);
  return [...new Set(turns)].sort((a, b) => a - b);
}

/** All that was said and done in one turn, then what it did to the goal and the checks. */
export function Turn({ of, turn }: { of: ConversationReport; turn: number }): JSX.Element {
  const { goal, checks = [] } = of.result.verdict ?? {};
  const [before = 0, after = before] = [goal?.progress?.[turn - 2], goal?.progress?.[turn - 1]];
  const misses = (goal?.missing ?? []).filter((miss) => miss.turn === turn);
  const broken = checks.filter((check) => check.outcome === 'fail' && check.turn === turn);
  return (
    <div class="events">
      {of.record.events.flatMap((event, index, events) => {
        if (event.turn !== turn) return [];
        const heading = visitHeading(events, index, of.scenario);
        return [heading && <Finding key={heading} tone="plain" title={heading} />, <Event key={index} event={event} />];
      })}
      {after !== before && (
        <Finding
          tone={after > before ? 'good' : 'warn'}
          title={after === 1 ? 'Goal met' : `Goal ${after < before ? 'fell back to ' : ''}${percent(after, 1)} met`}
        />
      )}
      {checks.flatMap(({ id, scores = [] }) =>
        scores
          .filter((one) => one.turn === turn && one.score !== undefined)
          .map(({ outcome, score }) => (
            <Finding key={id} tone={outcome === 'pass' ? 'plain' : 'warn'} title={`${id}: ${score}`} />
          )),
      )}
      {misses.map(({ reason }) =>
        goal?.outcome === 'fail' ? (
          <Finding key={reason} tone="bad" title="Missed the goal" reason={reason} />
        ) : (
          <Finding key={reason} tone="warn" title="Goal undecided" reason={reason} />
        ),
      )}
      {broken.map(({ id, reason }) => (
        <Finding key={id} tone="bad" title={`Broke ${id}`} reason={reason} />
      ))}
    </div>
  );
}

function Finding({ tone, title, reason }: { tone: Tone; title: string; reason?: string }): JSX.Element {
  return (
    <p class={`finding ${tone}`}>
      <Mark tone={tone} />
      <span>
        <b>{title}</b> {reason}
      </span>
    </p>
  );
}

export function Ended({ ending, error }: { ending: string; error?: string }): JSX.Element {
  return (
    <div class="ended">
      <p>{endingText(ending)}</p>
      {error && (
        <pre>
          <Highlighted text={error} />
        </pre>
      )}
    </div>
  );
}

function Event({ event }: { event: RecordEvent }): JSX.Element {
  switch (event.type) {
    case 'user':
      return (
        <>
          <UserMessage event={event} />
          {event.error && <Finding tone="warn" title="The user went against its brief" reason={event.error} />}
        </>
      );
    case 'agent':
      return (
        <>
          <AgentMessage event={event} />
          {event.left_out && <Fold name="Sent beside the answer" parts={[['Fields', event.left_out]]} />}
        </>
      );
    case 'tool':
      if (event.by === 'user')
        return (
          <div class="by-user">
            <ToolCall event={event} />
          </div>
        );
      return event.fault ? <FaultedCall event={event} fault={event.fault} /> : <ToolCall event={event} />;
    case 'observation':
      return <Fold name="Backend state" parts={[['Observed', event.state]]} />;
    case 'discarded':
      return (
        <Fold name="Discarded user line" preview={event.reason} parts={[['The agent never saw this', event.text]]} />
      );
    case 'goal_check': {
      const title = `Goal ${event.met === null ? 'undecided' : event.met ? 'met' : 'not yet met'}`;
      return <Finding tone={event.met ? 'good' : 'plain'} title={title} reason={event.reason} />;
    }
  }
}

function ToolCall({ event }: { event: ToolEvent }): JSX.Element {
  const { name, source, changes } = event;
  const [{ args, result, error } = event] = readCalls([event], {});
  return (
    <Fold
      name={event.by === 'user' ? `The user calls ${name}` : name}
      preview={shorten(JSON.stringify(args) ?? '', 140)}
      badge={error === undefined ? <span class="small">{source}</span> : <Badge tone="bad">Error</Badge>}
      parts={[
        ['Arguments', args],
        ['Result', result],
        ['Error', error],
        ['Changes to the state', changes],
      ]}
    />
  );
}

function FaultedCall({ event, fault }: { event: ToolEvent; fault: InjectedFault }): JSX.Element {
  return (
    <Fold
      name={event.name}
      preview={describeFault(fault)}
      badge={<Badge tone="warn">Injected</Badge>}
      parts={[
        ['Arguments', event.args],
        ['The agent got', event.error ?? event.result],
        ['The tool answered', fault.actual?.error ?? fault.actual?.result],
        ['Changes to the state', event.changes],
      ]}
    />
  );
}

interface FoldProps {
  name: string;
  preview?: string;
  badge?: ComponentChildren;
  /** Text is shown as it is, anything else as JSON. */
  parts: [heading: string, value: unknown][];
}

/** Its content can be large, so it is laid out only once it is opened, or the search matches it. */
export function Fold({ name, preview, badge, parts }: FoldProps): JSX.Element {
  const given = parts.filter(([, value]) => value !== undefined);
  const isFound = useIsFound(() => given.map(([, value]) => spelt(value)));
  const [isOpen, setOpen] = useRemembered(`fold ${name} ${preview}`, isFound);
  return (
    <details class="fold" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <b>
          <Highlighted text={name} />
        </b>
        <span class="preview clamp">
          <Highlighted text={preview ?? ''} />
        </span>
        {badge}
      </summary>
      {isOpen &&
        given.map(([heading, value]) => (
          <div key={heading}>
            <h3 class="small">{heading}</h3>
            <pre>
              <Highlighted text={spelt(value)} />
            </pre>
          </div>
        ))}
    </details>
  );
}

function spelt(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value, null, 2);
}
