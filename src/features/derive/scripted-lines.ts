import { type Call, valuesOf } from '../../check/calls.ts';
import { numberOf } from '../../check/scalar.ts';
import { isQuestion } from '../../check/text/manner.ts';
import { mentions } from '../../check/text/mention.ts';
import { spoken } from '../../scenario/describe.ts';
import type { CheckerSpec, Scenario } from '../../scenario/scenario.ts';
import type { Fact } from './facts.ts';
import { awaitsReply, type Said } from './turns.ts';

/** The turns at which the person set a limit, and those at which they went off the subject. */
export interface LineTurns {
  constraints: readonly number[];
  interruptions: readonly number[];
}

/** With more of each, little would be left for the simulated user to say. */
const MAX_OF_EACH = 2;
const CAP =
  /\b(?:under|below|less than|at most|max(?:imum)?(?: of)?|budget (?:is|of)|(?:no|not|nothing|n't \w+) (?:more than|over|above))\s+[$€£]?(\d[\d,]*(?:\.\d+)?)/i;
const LIMIT =
  /\b(?:(?:need|want)s? at least|no later than|no earlier than|must(?: not)? be|must have an?|(?:has|have|needs?) to be|make sure|(?:do not|don'?t) want|only (?:want|if)|allergic|as long as)\b|\bonly[.!]?$|\bno (?!thanks?\b|i\b)[a-z ]{3,30} please|以内|以下|までに|だけ/i;
const ASIDE =
  /\b(?:by the way|btw|(?:quick|side|unrelated|another) question|before (?:that|we|you|i forget))\b|ところで|ちなみに/i;
const PRICE_FIELD = /\b(?:price|fare|cost|total|amount)\b/;

/** A guess from the wording. An interruption is an announced aside, or a question put in place of an answer. */
export function guessLineTurns(said: readonly Said[], facts: readonly Fact[]): LineTurns {
  const turnsOf = (test: (message: Said) => boolean): number[] => said.filter(test).map(({ turn }) => turn);
  const isOnlyQuestion = (text: string): boolean => !/[.!?。？]\s*\S/.test(text.replace(/[.!?。？]+$/, ''));
  const givesFact = (text: string): boolean => facts.some(([, value]) => mentions(text, value));
  return {
    constraints: turnsOf(({ text }) => CAP.test(text) || LIMIT.test(text)),
    interruptions: turnsOf(
      ({ text, after }) =>
        isQuestion(text) && (ASIDE.test(text) || (awaitsReply(after) && isOnlyQuestion(text) && !givesFact(text))),
    ),
  };
}

/** The words are always the person's own, whoever chose the turns. Turn 1 is the opening. */
export function scriptedLines(
  said: readonly Said[],
  turns: LineTurns,
  wanted: readonly Call[],
): Pick<Scenario, 'constraints' | 'interruptions'> {
  const at = (chosen: readonly number[], taken: readonly Said[] = []): Said[] =>
    said.filter((line) => line.turn > 1 && chosen.includes(line.turn) && !taken.includes(line)).slice(0, MAX_OF_EACH);
  const limits = at(turns.constraints);
  return {
    constraints: limits.map(({ turn, text }) => {
      const checker = priceCap(text, wanted);
      return { id: `turn_${turn}`, state_at_turn: turn, utterance: text, ...(checker && { checker }) };
    }),
    interruptions: at(turns.interruptions, limits).map(({ turn, text }) => ({
      at_turn: turn,
      utterance: text,
      resumes_goal: true,
    })),
  };
}

/** Gives a checker only if the conversation confirms the cap: something was bought at that price or less. */
function priceCap(text: string, wanted: readonly Call[]): CheckerSpec | undefined {
  const cap = Number(CAP.exec(text)?.[1]?.replaceAll(',', ''));
  for (const call of wanted.filter(({ writes }) => writes)) {
    for (const [argument, value] of Object.entries(valuesOf(call))) {
      const isPrice = /^\w+$/.test(argument) && PRICE_FIELD.test(spoken(argument));
      if (isPrice && (numberOf(value) ?? Number.NaN) <= cap) {
        return { name: 'argument_bound', tool: call.name, argument, at_most: cap };
      }
    }
  }
  return undefined;
}
