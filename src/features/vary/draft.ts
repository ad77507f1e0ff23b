import type { Constraint, Scenario } from '../../scenario/scenario.ts';
import { scriptOf } from '../../scenario/script.ts';
import { pick, type Random } from '../../stats/random.ts';
import type { Tools } from '../../tools/tool.ts';

/** A challenge comes early, since a conversation that is done has to idle until then. */
const TURNS_TO_CHOOSE_FROM = 2;

/** What a kind of variant may know. */
export interface VariantDraft {
  base: Scenario;
  random: Random;
  tools: Tools;
  /** The agent's tool calls or their effects reach the record. */
  seesActions: boolean;
}

/** How a variant differs from its base. Lists and instructions are added to the base's own. */
interface Challenge
  extends Partial<
    Pick<
      Scenario,
      'goal' | 'earlier_goal' | 'intent' | 'opening_utterance' | 'instructions' | 'rules' | 'patience' | 'hold_open'
    >
  > {
  constraints: Constraint[];
}

/** Text says why the scenario cannot have such a variant. */
export type VariantKind = (draft: VariantDraft) => Challenge | string;

/** The first turn past `after` that has no scripted line. Turn 1 is the user's own. */
export function nextFreeTurn(base: Scenario, after = 1): number {
  const script = scriptOf(base);
  let turn = Math.max(after, 1) + 1;
  while (script.has(turn) || turn === base.earlier_goal?.until_turn) turn++;
  return turn;
}

export function drawTurn({ base, random }: VariantDraft, after = 1): number {
  const turns = [nextFreeTurn(base, after)];
  while (turns.length < TURNS_TO_CHOOSE_FROM) turns.push(nextFreeTurn(base, turns.at(-1)));
  return pick(turns, random);
}
