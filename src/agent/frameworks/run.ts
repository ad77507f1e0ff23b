import { isDeepStrictEqual } from 'node:util';
import { NOT_RUN } from '../../record/no-result.ts';
import { addTo, type Usage } from '../../record/usage.ts';
import type { Fields } from '../../wire/fields.ts';
import { ATTACHMENT, AUDIO, IMAGE, type Item } from '../../wire/items.ts';
import type { AnswerObject } from '../answer.ts';
import { type HeldCall, withApprovalRequest } from '../approval.ts';
import { type Case, currentCase } from '../case.ts';
import { CallList } from '../http/tool-calls.ts';
import { withLeftOut } from '../left-out.ts';
import { withWatched } from './call-watcher.ts';

/** What one run of a framework's agent did. A resumed run may repeat all that it did before the pause. */
export interface Run {
  items: Item[];
  /** What it said, a message each. */
  texts: string[];
  usage?: Usage;
  held: HeldCall[];
  /** The calls that were seen being made in this turn, also by sub-agents. */
  watched?: Fields[];
  /** What is known of a call in `items` besides: `readOnly`, or `HIDES_CALLS`. */
  describe?(call: Fields): Fields | undefined;
}

/** What has been recorded of a run that waits for an approval. */
interface Recorded {
  calls: Fields[];
  texts: string[];
  usage?: Usage;
}

const pausedRuns = new WeakMap<Case, Recorded>();

/** The part of a run that is new in this turn. */
export function toAnswer(run: Run): AnswerObject {
  const listed = new CallList().addItems(run.items, NOT_RUN).all();
  const paused = pausedRuns.get(currentCase());
  const repeats = listed.some(({ id }) => id !== undefined && paused?.calls.some((call) => call.id === id));
  const before: Recorded = (repeats && paused) || { calls: [], texts: [] };

  const fresh = withoutRepeats(listed, before.calls).map((call) => ({ ...call, ...run.describe?.(call) }));
  const toolCalls = withWatched(fresh, run.watched ?? []);
  const known = [...before.calls, ...toolCalls];
  // A sub-agent's held call is in no item.
  for (const { id, name, args } of run.held) {
    const isSame = (call: Fields): boolean =>
      id ? call.id === id : call.name === name && isDeepStrictEqual(call.input, args);
    if (!known.some(isSame)) toolCalls.push({ id, name, input: args, error: NOT_RUN });
  }
  const texts = withoutStart(run.texts, before.texts);
  const usage = run.usage && before.usage ? addTo(structuredClone(run.usage), before.usage, -1) : run.usage;

  if (run.held.length === 0) pausedRuns.delete(currentCase());
  else {
    const recorded = { calls: [...before.calls, ...toolCalls], texts: [...before.texts, ...texts], usage: run.usage };
    pausedRuns.set(currentCase(), recorded);
  }
  const answer = { text: withApprovalRequest(texts.join('\n\n'), run.held), toolCalls, usage };
  const hasFiles = run.items.some((item) => item === IMAGE || item === AUDIO || item === ATTACHMENT);
  const media = { name: 'an image, a sound or a file', key: 'media', value: undefined };
  return withLeftOut(answer, hasFiles ? [media] : []) as unknown as AnswerObject;
}

/** A call is recorded once as proposed, and once with its outcome. */
function withoutRepeats(calls: readonly Fields[], recorded: readonly Fields[]): Fields[] {
  const left = [...recorded];
  return calls.filter(({ id, error }) => {
    const index = left.findIndex((call) => call.id === id && (call.error === NOT_RUN) === (error === NOT_RUN));
    if (index >= 0) left.splice(index, 1);
    return index < 0;
  });
}

/** A framework may run the messages that were shown already into the next one. */
function withoutStart(texts: readonly string[], shown: readonly string[]): string[] {
  let left = texts.filter(Boolean);
  for (const text of shown) {
    const [first, ...rest] = left;
    if (first?.startsWith(text)) left = [first.slice(text.length), ...rest].filter(Boolean);
  }
  return left;
}
