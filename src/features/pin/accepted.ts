import { type Call, readCalls } from '../../check/calls.ts';
import { listFields } from '../../check/fields.ts';
import { nameWords } from '../../check/names.ts';
import { fold } from '../../check/scalar.ts';
import { isNegative } from '../../check/text/language.ts';
import type { Project } from '../../project/project.ts';
import type { StructuredGoal } from '../../scenario/scenario.ts';
import { asksForAction, isValueField } from '../derive/index.ts';
import { isDecline } from './declines.ts';
import type { Draft } from './draft.ts';
import { listExchanges } from './exchanges.ts';

/**
 * The goal of a conversation in which the agent did right. Where the person asked for a change and none was made, that
 * is no write. Undefined where the calls do not show what was right, as for a question that no tool answered.
 */
export function acceptedGoal(
  { scenario: { goal }, record }: Draft,
  { tools, rules, features }: Project,
): StructuredGoal | undefined {
  const drafted = typeof goal === 'string' ? undefined : goal;
  const writes = Object.keys(tools).filter((name) => !tools[name]?.readOnly);
  if (!features.seesTools || writes.length === 0) return drafted;
  const calls = readCalls(record.events, rules.undoes).filter((call) => call.error === undefined && !call.undoneBy);
  const made = [...new Set(calls.map(({ name }) => name))].filter((name) => !tools[name]?.readOnly);
  if (drafted && made.some((name) => name in drafted)) return drafted;
  // Such a call, as a hand-off is, was no part of what the person came for, but it is part of what was right.
  const isSideCall = (call: Call): boolean => listFields(call.args).every(({ name }) => !isValueField(name));
  const sideCalls = Object.fromEntries(made.map((name) => [name, {}]));
  if (calls.some((call) => made.includes(call.name) && !isSideCall(call))) return drafted;
  const exchanges = listExchanges(record.events);
  const said = exchanges.flatMap(({ user }) => user?.text ?? []);
  const namesWrite = (text: string): boolean =>
    writes.some((name) => nameWords(name).every((word) => nameWords(text).includes(word)));
  // "When do you close?" has a verb too, and a goal of no write would pass any answer to it.
  const wasTurnedDown = exchanges.some((exchange) => isDecline(exchange) || isNegative(fold(exchange.after)));
  const hasVerb = (text: string): boolean =>
    asksForAction(text) || writes.some((name) => nameWords(text).includes(nameWords(name)[0] ?? ''));
  const wasAsked = said.some((text) => namesWrite(text) || (wasTurnedDown && hasVerb(text)));
  return wasAsked || made.length > 0
    ? { ...Object.fromEntries(writes.map((name) => [name, []])), ...sideCalls }
    : drafted;
}
