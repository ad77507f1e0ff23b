import { NOT_RUN } from '../../record/no-result.ts';
import { addTo, type Usage } from '../../record/usage.ts';
import type { Item } from '../../wire/items.ts';
import type { AdapterContext, AdapterHost, SessionStart } from '../adapter.ts';
import type { AnswerObject } from '../answer.ts';
import { type HeldCall, withApprovalRequest } from '../approval.ts';
import { type Case, currentCase } from '../case.ts';
import { CallList } from '../http/tool-calls.ts';

export interface FrameworkSession extends Pick<AdapterContext, 'interrupts'> {
  start: SessionStart;
  host: AdapterHost;
  /** The module that exports the agent, beside which its framework is installed. */
  file: string;
}

/** Holds one turn. */
export type Send = (message: string) => Promise<AnswerObject>;

/** Each file of this folder that is named after a framework exports these. */
export interface Framework {
  /** Reads what one of its runs returned. */
  read?(result: never): Promise<object>;
  /** Starts a conversation with one of its agents, keeping the history as its own apps do. */
  open(agent: never, session: FrameworkSession): Promise<Send>;
  /** What cannot be seen of this agent. */
  caveat?(agent: never): string | undefined;
}

/** What one run did. */
export interface Run {
  items: Item[];
  text: string;
  usage?: Usage;
  held: HeldCall[];
}

/** By conversation: the last run, if it stopped for an approval. */
const pausedRuns = new WeakMap<Case, Run>();

/** A resumed run may repeat all that it did before the pause, which has been recorded already. */
export function toAnswer(run: Run): AnswerObject {
  const paused = pausedRuns.get(currentCase());
  if (run.held.length > 0) pausedRuns.set(currentCase(), run);
  else pausedRuns.delete(currentCase());
  const keyOf = (item: Item): string => ('id' in item ? `${item.kind} ${item.id}` : JSON.stringify(item));
  const before = paused?.items.map(keyOf) ?? [];
  const repeats = run.items.some((item) => item.kind === 'call' && before.includes(keyOf(item)));
  const isNew = (item: Item): boolean => {
    const index = before.indexOf(keyOf(item));
    return index < 0 || before.splice(index, 1).length === 0;
  };
  const usage = repeats && run.usage && paused?.usage ? addTo(structuredClone(run.usage), paused.usage, -1) : run.usage;
  const toolCalls = new CallList().addItems(repeats ? run.items.filter(isNew) : run.items, NOT_RUN).all();
  return { text: withApprovalRequest(run.text, run.held), toolCalls, usage } as unknown as AnswerObject;
}
