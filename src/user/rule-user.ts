import { describeValue, goalAt, intentAt, spoken } from '../scenario/describe.ts';
import type { Scenario, UserRule } from '../scenario/scenario.ts';
import { pick, seededRandom } from '../stats/random.ts';
import type { Json, JsonObject } from '../util/json.ts';
import { valueAt } from '../util/json-path.ts';
import { fill } from '../util/template.ts';
import { runRegex } from '../watchdog/regex.ts';
import { askedFacts } from './asked-facts.ts';
import { toAction, type UserMessage, type UserSession, type UserView } from './user.ts';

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
export function ruleUser({ scenario, facts, replicate, rules }: RuleUserOptions): UserSession {
  const random = seededRandom(`${scenario.id} ${scenario.seed} ${replicate}`);
  const remaining = new Set([...scenario.rules, ...rules]);
  let unmatched = 0;

  function byRule(answer: string, turn: number): UserMessage | undefined {
    const values = { ...facts, facts, goal: goalAt(scenario, turn), intent: intentAt(scenario, turn) };
    for (const rule of remaining) {
      const when = new RegExp(rule.when, 'i');
      if (!runRegex(when, answer, () => when.test(answer))) continue;
      const wordings = rule.say.flatMap((wording) => fill(wording, (name) => lookUp(values, name)) ?? []);
      if (wordings.length === 0) continue;
      if (rule.once) remaining.delete(rule);
      // What an authored rule's words mean is not known, so they have no act.
      return { text: pick(wordings, random), leaving: rule.leave };
    }
    return undefined;
  }

  function byFact({ messages }: UserView): UserMessage | undefined {
    const asked = askedFacts(facts, messages);
    const told = asked.map(([name, value]) => `my ${spoken(name)} is ${describeValue(value)}`).sort();
    return told.length > 0
      ? { text: told.join(' and '), act: { kind: 'inform', facts: asked.map(([name]) => name) } }
      : undefined;
  }

  function otherwise({ turn, focus, satisfied }: UserView): UserMessage {
    if (satisfied) return { text: 'thanks, that is all', leaving: true, act: { kind: 'leave' } };
    if (focus === 'resume') return { text: `anyway, back to it: ${intentAt(scenario, turn)}`, act: { kind: 'pursue' } };
    if (++unmatched >= UNMATCHED_BEFORE_LEAVING) return { text: 'never mind', leaving: true, act: { kind: 'leave' } };
    return focus === 'aside' ? { text: 'ok' } : { text: intentAt(scenario, turn), act: { kind: 'pursue' } };
  }

  return {
    async next(view) {
      if (view.turn === 1) return toAction({ text: intentAt(scenario, 1), act: { kind: 'pursue' } }, 'rule');
      const reaction = byRule(view.messages.at(-1)?.content ?? '', view.turn) ?? byFact(view);
      if (reaction) unmatched = 0;
      return toAction(reaction ?? otherwise(view), 'rule');
    },
  };
}

function lookUp(values: JsonObject, path: string): string | undefined {
  const value = valueAt(values, path) as Json | undefined;
  return value === undefined || value === null ? undefined : describeValue(value);
}
