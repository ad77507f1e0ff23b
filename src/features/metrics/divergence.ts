import { isDeepStrictEqual } from 'node:util';
import { resultText } from '../../record/messages.ts';
import type { AgentEvent, RecordEvent, ToolEvent, UserEvent } from '../../record/record.ts';
import { shorten } from '../../util/text.ts';

type Step = UserEvent | AgentEvent | ToolEvent;

/** Where two conversations first differ, who made them differ, and what each holds there. */
export interface Divergence {
  turn: number;
  /** `ending`: after the same answer, one conversation ended and the other went on. */
  source: 'agent' | 'user' | 'tools' | 'ending';
  base: string;
  candidate: string;
}

const LEAD_IN = 30;
const MAX_SHOWN = 110;

/** Undefined when the same things were said and done. */
export function findDivergence(
  base: readonly RecordEvent[],
  candidate: readonly RecordEvent[],
): Divergence | undefined {
  const [before, after] = [base.filter(isStep), candidate.filter(isStep)];
  for (let index = 0; index < Math.max(before.length, after.length); index++) {
    const [one, other] = [before[index], after[index]];
    const source = sourceOfDifference(one, other);
    if (!source) continue;
    const turn = Math.min(one?.turn ?? Infinity, other?.turn ?? Infinity);
    return { turn, source, ...excerpts(describe(one, source), describe(other, source)) };
  }
  return undefined;
}

function isStep(event: RecordEvent): event is Step {
  return event.type === 'user' || event.type === 'agent' || event.type === 'tool';
}

function sourceOfDifference(one?: Step, other?: Step): Divergence['source'] | undefined {
  if (one?.type === 'tool' && other?.type === 'tool') {
    if (one.name !== other.name || !isDeepStrictEqual(one.args, other.args)) return 'agent';
    return isDeepStrictEqual([one.result, one.error], [other.result, other.error]) ? undefined : 'tools';
  }
  if (one?.type === 'user' && other?.type === 'user') {
    return one.text === other.text && one.leaving === other.leaving ? undefined : 'user';
  }
  if (one?.type === 'agent' && other?.type === 'agent' && one.text === other.text) return undefined;
  return !(one && other) && (one ?? other)?.type === 'user' ? 'ending' : 'agent';
}

function describe(step: Step | undefined, source: Divergence['source']): string {
  if (!step) return '(the conversation has ended)';
  if (step.type === 'tool') {
    return source === 'tools' ? `${step.name} → ${resultText(step)}` : `${step.name}(${JSON.stringify(step.args)})`;
  }
  return step.type === 'user' && step.leaving ? `${step.text} (leaving)` : step.text;
}

/** Skips a long common start, which would hide the difference. */
function excerpts(base: string, candidate: string): Pick<Divergence, 'base' | 'candidate'> {
  let common = 0;
  while (common < base.length && base[common] === candidate[common]) common++;
  const cut = common > LEAD_IN * 1.5 ? common - LEAD_IN : 0;
  const start = cut > 0 ? cut + base.slice(cut, common).indexOf(' ') + 1 : 0;
  const excerpt = (text: string): string =>
    shorten((start > 0 ? '…' : '') + text.slice(start), MAX_SHOWN).toWellFormed();
  return { base: excerpt(base), candidate: excerpt(candidate) };
}
