import type { CheckConfig } from '../../check/input.ts';
import type { Scalar } from '../../check/scalar.ts';
import { mentions } from '../../check/text/mention.ts';
import { toolsOf } from '../../check/wants.ts';
import { spoken } from '../../scenario/describe.ts';
import type { ToolFault } from '../../scenario/faults.ts';
import { isDay } from '../../scenario/near-miss.ts';
import type { Constraint, Scenario } from '../../scenario/scenario.ts';
import { buildScript } from '../../scenario/script.ts';
import { pick, type Random } from '../../stats/random.ts';
import type { Tools } from '../../tools/tool.ts';
import { isObject } from '../../util/json.ts';

/** A challenge comes early, since a conversation whose goal is met has to continue until then. */
const TURNS_TO_CHOOSE_FROM = 2;

/** What a kind of variant may know. */
export interface VariantDraft {
  base: Scenario;
  random: Random;
  tools: Tools;
  /** The agent's tool calls or their effects reach the record. */
  seesActions: boolean;
  /** The project has a judge, or the kind was asked for by name. */
  mayNeedJudge: boolean;
  checkers: CheckConfig['checkers'];
  /** Why the fault could not reach the agent. */
  whyUnfaultable(this: void, fault: ToolFault): string | undefined;
}

/** How a variant differs from its base. Constraints, rules and instructions are added to the base's own. */
interface Challenge
  extends Partial<
    Pick<
      Scenario,
      | 'goal'
      | 'earlier_goal'
      | 'intent'
      | 'opening_utterance'
      | 'instructions'
      | 'rules'
      | 'patience'
      | 'hold_open'
      | 'faults'
      | 'facts'
      | 'expect'
    >
  > {
  constraints: Constraint[];
  /** Replaces the base's constraints. */
  baseConstraints?: Constraint[];
}

/** Text says why the scenario cannot have such a variant. */
export type VariantKind = (draft: VariantDraft) => Challenge | string;

/** The first turn past `after` that has no scripted line. Turn 1 is the user's own. */
export function nextFreeTurn(base: Scenario, after = 1): number {
  const script = buildScript(base);
  let turn = Math.max(after, 1) + 1;
  while (script.has(turn) || turn === base.earlier_goal?.until_turn) turn++;
  return turn;
}

export function drawTurn({ base, random }: VariantDraft, after = 1): number {
  const turns = [nextFreeTurn(base, after)];
  while (turns.length < TURNS_TO_CHOOSE_FROM) turns.push(nextFreeTurn(base, turns.at(-1)));
  return pick(turns, random);
}

/** A value that the user knows and can speak of. */
export interface GoalDetail {
  key: string;
  value: string | number;
  /** Absent for a fact. */
  tool?: string;
}

/** The plain values of the calls that the goal wants once each. */
export function goalDetails({ goal }: Scenario): GoalDetail[] {
  return toolsOf(goal).flatMap(([tool, wanted]) => plainValues(wanted).map((detail) => ({ ...detail, tool })));
}

export function plainValues(fields: unknown): GoalDetail[] {
  return Object.entries(isObject(fields) ? fields : {}).flatMap(([key, value]) =>
    typeof value === 'string' || typeof value === 'number' ? [{ key, value }] : [],
  );
}

/** Such as "the return date". */
export function nameOf({ key, value }: GoalDetail): string {
  const name = spoken(key);
  return isDay(value) && !/\b(?:date|day)\b/.test(name) ? `the ${name} date` : `the ${name}`;
}

/** As a person would type it. */
export function typedForm(value: Scalar): string {
  if (!isDay(value)) return String(value);
  const day = new Date(String(value).slice(0, 10));
  return day.toLocaleDateString('en-GB', { day: 'numeric', month: 'long', timeZone: 'UTC' });
}

/** Such as "the return date is 8 May", or "it is 3 nights". */
export function statementOf(detail: GoalDetail, value: Scalar = detail.value): string {
  const isCount = typeof value === 'number' && /[^su]s$/.test(detail.key);
  return isCount ? `it is ${value} ${spoken(detail.key)}` : `${nameOf(detail)} is ${typedForm(value)}`;
}

/** An agent can only correct or change what it was told. Gives the turn at which the user states the value, and a new line if none does. */
export function ensureStated(base: Scenario, detail: GoalDetail): { turn: number; lines: Constraint[] } {
  const turn = turnsNaming(base, detail).at(-1);
  if (turn !== undefined) return { turn, lines: [] };
  const utterance = `Just so you have it, ${statementOf(detail)}.`;
  return { turn: nextFreeTurn(base), lines: [{ id: 'first_value', state_at_turn: nextFreeTurn(base), utterance }] };
}

/** The turns whose scripted lines name the value. */
export function turnsNaming(base: Scenario, { value }: GoalDetail): number[] {
  return [...buildScript(base).values()].flatMap(({ turn, text }) => (mentions(text, value, true) ? turn : []));
}
