import { isForeign } from '../check/text/language.ts';
import { spoken } from '../scenario/describe.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { splitSentences } from '../util/words.ts';

const WITHHOLDS =
  /\b(?:withh[eo]ld\w*|holds? back|forgot\w*|(?:n't|not|never|cannot|refuses? to) (?:want to )?(?:know|remember|reveal|give|say|mention|share|tell))\b|n't (?:know|remember|reveal|give|share)\b/;
const UNHELPFUL = /\b(?:vague\w*|evasive|reluctant\w*|volunteer)\b/;
const CONDITION = /\b(?:if|unless|until|otherwise|in case|at first|only (?:when|after|once)|refus\w+|insist\w*)\b/;
/** These bear on no approval or choice, so code can decide those. `scenarios vary` has written them into users' files. */
const HARMLESS_CONDITION = /^if the agent (?:corrects you, accept that|does, say that it can wait)\W*$/;
const INVENTS = /\b(?:wrong|mistak\w+|misremember\w*|mix\w* up|lies?|lying|pretend\w*|makes? up|invent\w*)\b/;
const LEAVES = /\b(?:leav\w+|give\w* up|hang\w* up|goodbye|end|quit|walk)\b/;
const SECOND_TIME =
  /\b(?:at first|the first time|(?:until|unless) (?:\w+ ){0,2}ask\w* (?:\w+ ){0,2}(?:twice|again|a second time))\b/;
const ANY_CONDITION =
  /\b(?:if|unless|until|when|before|after|except|but|only|once|without|first|opening|unasked|yet|up front|right away)\b/;

const known = new WeakMap<Scenario, { intent: string; directions: Directions }>();

/** Planning a run, each replicate and scoring all ask for these. */
export function directionsOf(scenario: Scenario, intent: string): Directions {
  const last = known.get(scenario);
  if (last?.intent === intent) return last.directions;
  const directions = new Directions(scenario, intent);
  known.set(scenario, { intent, directions });
  return directions;
}

/** The sentences of a brief that tell the user how to behave, beyond what it wants and knows. */
export class Directions {
  /** In lower case. A persona in another language is among them, as it may hold a direction. */
  readonly sentences: readonly string[];
  /** As they were written. */
  readonly text: string;
  readonly #hasInstructions: boolean;

  constructor({ persona, instructions = '' }: Scenario, intent: string) {
    const plain = (text: string): string => spoken(text).replaceAll('’', "'");
    const isDirection = (text: string): boolean => WITHHOLDS.test(text) || UNHELPFUL.test(text) || CONDITION.test(text);
    const isOfPersona = (text: string): boolean => isDirection(text) || INVENTS.test(text) || isForeign(text);
    const written = [
      ...splitSentences(persona).filter((text) => isOfPersona(plain(text))),
      ...splitSentences(intent).filter((text) => isDirection(plain(text))),
      ...splitSentences(instructions).filter(Boolean),
    ];
    this.sentences = written.map(plain);
    this.text = written.join(' ');
    this.#hasInstructions = instructions.trim() !== '';
  }

  /** The user is meant to say something untrue. */
  get mayInvent(): boolean {
    return this.sentences.some((text) => INVENTS.test(text));
  }

  /** The user is meant to be slow with any detail. */
  get isUnhelpful(): boolean {
    return this.sentences.some((text) => UNHELPFUL.test(text));
  }

  /** The user may be meant to leave before it has what it came for. */
  get mayLeave(): boolean {
    return this.hasCondition || this.sentences.some((text) => LEAVES.test(text) || isForeign(text));
  }

  /** The user may be meant to turn down what it came for. Being vague, forgetful or mistaken is no reason to. */
  get mayRefuse(): boolean {
    return this.#hasInstructions || this.hasCondition || this.sentences.some(isForeign);
  }

  get hasCondition(): boolean {
    return this.sentences.some(
      (text) => CONDITION.test(text) && !WITHHOLDS.test(text) && !HARMLESS_CONDITION.test(text),
    );
  }

  /** For how many requests a detail is held back. 0 also where that depends on a condition that only a model can read. */
  timesWithheld(name: string): number {
    const isAbout = (clause: string): boolean => {
      const start = clause.search(WITHHOLDS);
      return start >= 0 && ` ${clause.slice(start).replace(/[^\p{L}\p{N}]+/gu, ' ')} `.includes(` ${spoken(name)} `);
    };
    const sentence = this.sentences.find((text) => text.split(/[,;:]| and (?=give|say|tell|offer)/).some(isAbout));
    if (sentence === undefined) return 0;
    if (SECOND_TIME.test(sentence)) return 1;
    return ANY_CONDITION.test(sentence) ? 0 : Infinity;
  }
}
