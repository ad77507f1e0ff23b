import { isDeepStrictEqual } from 'node:util';
import { Masker, type MaskSettings } from '../../cassette/masker.ts';
import { excerptDifference, firstDifference } from '../../format/difference.ts';
import { resultText } from '../../record/messages.ts';
import { mapParts } from '../../record/parts.ts';
import type { AgentEvent, ConversationRecord, RecordEvent, ToolEvent, UserEvent } from '../../record/record.ts';
import { isAgentCall, resolveContext, resolveFacts } from '../../record/record.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import type { JsonObject } from '../../util/json.ts';

type Step = UserEvent | AgentEvent | ToolEvent;

/** Where two conversations first differ, who made them differ, and what each has there. */
export interface Divergence {
  turn: number;
  /** `ending`: after the same answer, one conversation ended and the other went on. */
  source: 'agent' | 'user' | 'tools' | 'ending';
  base: string;
  candidate: string;
}

/** Undefined when the same things were said and done. */
export function findDivergence(
  base: readonly RecordEvent[],
  candidate: readonly RecordEvent[],
): Divergence | undefined {
  const [before, after] = [base.filter(isStep), candidate.filter(isStep)];
  const index = firstDifference(before, after, (one, other) => !sourceOfDifference(one, other));
  if (index === undefined) return undefined;
  const [one, other] = [before[index], after[index]];
  const source = sourceOfDifference(one, other) ?? 'agent';
  const [was, is] = excerptDifference(describe(one, source), describe(other, source));
  return { turn: Math.min(one?.turn ?? Infinity, other?.turn ?? Infinity), source, base: was, candidate: is };
}

/** A stored conversation's events with volatile values masked as cassettes mask them, so that two can be compared. */
export function maskEvents(
  record: ConversationRecord,
  scenario: Scenario | undefined,
  masks: MaskSettings,
): RecordEvent[] {
  const masker = new Masker(masks);
  masker.learn([resolveFacts(scenario, record), resolveContext(scenario, record)]);
  return record.events.map((event) => {
    if (event.type === 'user' || event.type === 'agent') {
      masker.learn(event.text);
      const parts =
        event.parts &&
        mapParts(event.parts, (value) => {
          masker.learn(value);
          return masker.mask(value);
        });
      return { ...event, text: masker.maskText(event.text), parts };
    }
    if (event.type === 'observation') return { ...event, state: masker.mask(event.state) as JsonObject };
    if (event.type !== 'tool') return event;
    const { args, result = null } = event;
    masker.learn([args, result]);
    return { ...event, args: masker.mask(args), result: masker.mask(result) };
  });
}

function isStep(event: RecordEvent): event is Step {
  return event.type === 'user' || event.type === 'agent' || event.type === 'tool';
}

function sourceOfDifference(one?: Step, other?: Step): Divergence['source'] | undefined {
  if (one && other && one.visit !== other.visit) return 'user';
  if (one?.type === 'tool' && other?.type === 'tool' && one.by === other.by) {
    if (one.name !== other.name || !isDeepStrictEqual(one.args, other.args)) return isAgentCall(one) ? 'agent' : 'user';
    return isDeepStrictEqual([one.result, one.error], [other.result, other.error]) ? undefined : 'tools';
  }
  if (one?.type === 'user' && other?.type === 'user') {
    return isSameMessage(one, other) && one.leaving === other.leaving ? undefined : 'user';
  }
  if (one?.type === 'agent' && other?.type === 'agent' && isSameMessage(one, other)) return undefined;
  if ([one, other].some((step) => step?.type === 'tool' && step.by === 'user')) return 'user';
  return !(one && other) && (one ?? other)?.type === 'user' ? 'ending' : 'agent';
}

function isSameMessage(one: UserEvent | AgentEvent, other: UserEvent | AgentEvent): boolean {
  return one.text === other.text && isDeepStrictEqual(one.parts, other.parts);
}

function describe(step: Step | undefined, source: Divergence['source']): string {
  if (!step) return '(the conversation has ended)';
  if (step.type === 'tool') {
    return source === 'tools' ? `${step.name} → ${resultText(step)}` : `${step.name}(${JSON.stringify(step.args)})`;
  }
  const text = step.parts ? `${step.text} ${JSON.stringify(step.parts)}` : step.text;
  return step.type === 'user' && step.leaving ? `${text} (leaving)` : text;
}
