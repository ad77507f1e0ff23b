import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { memo } from '../util/memo.ts';
import type { Goal, Scenario, StructuredGoal } from './scenario.ts';

/** A key as a person would say it: loyalty_number and loyaltyNumber are both "loyalty number". */
export function spoken(key: string): string {
  if (/^[a-z ]*$/.test(key)) return key;
  return key
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
    .replace(/[_-]+/g, ' ')
    .toLowerCase();
}

export function describeValue(value: Json): string {
  if (Array.isArray(value)) return value.map(describeValue).join(' and ');
  if (!isObject(value)) return String(value);
  return Object.entries(value)
    .map(([key, item]) => `${spoken(key)} ${describeValue(item)}`)
    .join(', ');
}

/** Sorted, so that the order of a file's keys cannot change a prompt. */
export function describeFacts(facts: JsonObject): string {
  return Object.entries(facts)
    .map(([name, value]) => `- ${spoken(name)}: ${describeValue(value)}`)
    .sort()
    .join('\n');
}

/** Loading, the user's brief, its prompts and scoring each ask for these. */
const descriptions = new WeakMap<StructuredGoal, string>();

export function describeGoal(goal: Goal): string {
  return typeof goal === 'string' ? goal : memo(descriptions, goal, () => describeWishes(goal));
}

function describeWishes(goal: StructuredGoal): string {
  const wishes = Object.entries(goal).flatMap(([tool, wanted]) => {
    if (tool === 'checker') return [];
    if (tool === 'state') return [`end up with ${describeValue(wanted)}`];
    return [wanted].flat().map((values) => [spoken(tool), describeValue(values)].filter(Boolean).join(': '));
  });
  return wishes.join('; ');
}

/** What the user wants at a turn. It differs from the scenario's goal only before a change of mind. */
export function goalAt({ goal, earlier_goal }: Scenario, turn: number): Goal {
  return earlier_goal && turn < earlier_goal.until_turn ? earlier_goal.goal : goal;
}

/** The same, in words. */
export function intentAt(scenario: Scenario, turn: number): string {
  const goal = goalAt(scenario, turn);
  return (goal === scenario.goal && scenario.intent) || describeGoal(goal);
}
