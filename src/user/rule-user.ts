import { describeValue, goalAt, intentAt, spoken } from '../scenario/describe.ts';
import type { Scenario, UserRule } from '../scenario/scenario.ts';
import { pick, seededRandom } from '../stats/random.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { fill } from '../util/template.ts';
import { runRegex } from '../watchdog/regex.ts';
import { askedFacts } from './asked-facts.ts';
import type { User, UserTurn, UserView } from './user.ts';

/** Part of the user's version: raise it with any change to what this user says where it understood the agent. */
export const RULE_USER_REVISION = 1;

const UNMATCHED_BEFORE_LEAVING = 3;

export interface RuleUserOptions {
  scenario: Scenario;
  facts: JsonObject;
  replicate: number;
  /** The project's rules, tried after the scenario's own. */
  rules: readonly UserRule[];
}

/** A user that needs no model: authored rules first, then its facts, then its goal again. */
export function ruleUser({ scenario, facts, replicate, rules }: RuleUserOptions): User {
  const random = seededRandom(`${scenario.id} ${scenario.seed} ${replicate}`);
  const remaining = new Set([...scenario.rules, ...rules]);
  let unmatched = 0;

  function byRule(answer: string, turn: number): Omit<UserTurn, 'source'> | undefined {
    const values = { ...facts, facts, goal: goalAt(scenario, turn), intent: intentAt(scenario, turn) };
    for (const rule of remaining) {
      const when = new RegExp(rule.when, 'i');
      if (!runRegex(when, answer, () => when.test(answer))) continue;
      const wordings = rule.say.flatMap((wording) => fill(wording, (name) => lookUp(values, name)) ?? []);
      if (wordings.length === 0) continue;
      if (rule.once) remaining.delete(rule);
      return { text: pick(wordings, random), leaving: rule.leave };
    }
    return undefined;
  }

  function byFact({ messages }: UserView): { text: string } | undefined {
    const asked = askedFacts(facts, messages);
    const told = asked.map(([name, value]) => `my ${spoken(name)} is ${describeValue(value)}`).sort();
    return told.length > 0 ? { text: told.join(' and ') } : undefined;
  }

  function otherwise({ turn, focus, satisfied }: UserView): Omit<UserTurn, 'source'> {
    if (satisfied) return { text: 'thanks, that is all', leaving: true };
    if (focus === 'resume') return { text: `anyway, back to it: ${intentAt(scenario, turn)}` };
    if (++unmatched >= UNMATCHED_BEFORE_LEAVING) return { text: 'never mind', leaving: true };
    return { text: focus === 'aside' ? 'ok' : intentAt(scenario, turn) };
  }

  return (view) => {
    if (view.turn === 1) return { text: intentAt(scenario, 1), source: 'rule' };
    const answer = view.messages.at(-1)?.content ?? '';
    const reaction = byRule(answer, view.turn) ?? byFact(view);
    if (reaction) unmatched = 0;
    return { ...(reaction ?? otherwise(view)), source: 'rule' };
  };
}

function lookUp(values: JsonObject, path: string): string | undefined {
  let value: Json | undefined = values;
  for (const key of path.split('.')) {
    const holder: unknown = Array.isArray(value) ? { ...value } : value;
    value = isObject(holder) && Object.hasOwn(holder, key) ? (holder[key] as Json) : undefined;
  }
  return value === undefined || value === null ? undefined : describeValue(value);
}
