import { describeValue, goalAt, intentAt } from '../scenario/describe.ts';
import type { UserRule } from '../scenario/scenario.ts';
import { pick, seededRandom } from '../stats/random.ts';
import type { Json, JsonObject } from '../util/json.ts';
import { valueAt } from '../util/json-path.ts';
import { fill } from '../util/template.ts';
import { runRegex } from '../watchdog/regex.ts';
import { openBriefs } from './brief.ts';
import { type Decision, decide, toAct } from './policy.ts';
import { guessReading, readPlainly } from './reading.ts';
import { wordByTemplate } from './templates.ts';
import { cannotAnswer, handleMissedRequest, unlessStuck } from './unanswered.ts';
import { listSaid, toAction, type UserMessage, type UserOptions, type UserSession, type UserView } from './user.ts';

/** Part of the user's version: raise it with any change to what this user says. */
export const RULE_USER_REVISION = 6;

/** A user that needs no model: authored rules first, then the policy, with plain reading and templated words. */
export function ruleUser(rules: readonly UserRule[], { scenario, facts, replicate, now }: UserOptions): UserSession {
  const random = seededRandom(`${scenario.id} ${scenario.seed} ${replicate}`);
  const remaining = new Set([...scenario.rules, ...rules].filter(({ call }) => !call));
  const briefAt = openBriefs(scenario, facts, now);

  const valuesAt = (turn: number): JsonObject => ({
    ...facts,
    facts,
    goal: goalAt(scenario, turn),
    intent: intentAt(scenario, turn),
  });
  let lastTurn = 0;

  /** A fork or pinned lines bring turns that this session did not play, in which a `once` rule may have been used. */
  function catchUp({ said, messages, turn }: UserView): void {
    for (const [index, event] of said.entries()) {
      if (event.turn <= lastTurn || event.turn === 1 || (event.line && event.line.kind !== 'pinned')) continue;
      // Counted from the end, because the messages may begin with an earlier visit.
      const place = messages.flatMap(({ role }, at) => (role === 'user' ? at : [])).at(index - said.length) ?? 0;
      const answer = messages[place - 1]?.content ?? '';
      const used = [...remaining].find(
        (rule) => rule.once && wordingsOf(rule, valuesAt(event.turn)).includes(event.text) && appliesTo(rule, answer),
      );
      if (used) remaining.delete(used);
    }
    lastTurn = turn;
  }

  function byRule(answer: string, turn: number): UserMessage | undefined {
    const values = valuesAt(turn);
    for (const rule of remaining) {
      if (!appliesTo(rule, answer)) continue;
      const wordings = wordingsOf(rule, values);
      if (wordings.length === 0) continue;
      if (rule.once) remaining.delete(rule);
      // What an authored rule's words mean is not known, so they have no act.
      return { text: pick(wordings, random), leaving: rule.leave };
    }
    return undefined;
  }

  function byPolicy(view: UserView): UserMessage {
    const brief = briefAt(view.turn);
    const plain = readPlainly(view.messages, brief);
    const reading = view.satisfied ? plain : guessReading(plain, brief, brief.read(listSaid(view.messages)));
    const isAsked = ['detail', 'approval', 'choice', 'extra'].includes(reading.request);
    // Code cannot read "done" in every wording, and asking again for what is done would have it done twice.
    const isOver = view.satisfied && view.turn > 1 && !isAsked;
    const decision: Decision = isOver
      ? { kind: 'leave', request: 'done', details: [] }
      : handleMissedRequest(decide(reading, brief, view), reading, brief, view);
    if ((decision.kind === 'accept' || decision.kind === 'choose') && brief.directions.hasCondition) {
      throw cannotAnswer('The brief sets a condition that rules cannot follow', reading);
    }
    const text = wordByTemplate(decision, brief, view.focus);
    return unlessStuck({ text, leaving: decision.kind === 'leave', act: toAct(decision) }, reading, brief, view);
  }

  return {
    async next(view) {
      catchUp(view);
      const authored = view.turn > 1 ? byRule(view.messages.at(-1)?.content ?? '', view.turn) : undefined;
      return toAction(authored ?? byPolicy(view), 'rule');
    },
  };
}

export function appliesTo(rule: UserRule, answer: string): boolean {
  const when = new RegExp(rule.when, 'i');
  return runRegex(when, answer, () => when.test(answer));
}

/** Those whose placeholders all have a value. */
export function wordingsOf({ say = [] }: UserRule, values: JsonObject): string[] {
  return say.flatMap((wording) => fill(wording, (name) => lookUp(values, name)) ?? []);
}

function lookUp(values: JsonObject, path: string): string | undefined {
  const value = valueAt(values, path) as Json | undefined;
  return value === undefined || value === null ? undefined : describeValue(value);
}
