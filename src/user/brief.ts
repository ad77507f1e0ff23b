import { listFields } from '../check/fields.ts';
import { isCondition } from '../check/match.ts';
import { nameWords } from '../check/names.ts';
import { isScalar } from '../check/scalar.ts';
import { BOUNDS, contentWords, Passage, toValues, type Value } from '../check/text/passage.ts';
import { splitWishes } from '../check/text/wishes.ts';
import { toolsOf, wantsOf } from '../check/wants.ts';
import { describeFacts, describeValue, goalAt, intentAt, spoken } from '../scenario/describe.ts';
import type { Goal, Scenario } from '../scenario/scenario.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { type Directions, directionsOf } from './directions.ts';

/** One thing that the user can be asked for, or can find wrong. */
export interface Detail {
  /** A fact's or an argument's. For a value in prose, the word before it. */
  name: string;
  /** As the user would say it. */
  text: string;
  /** All that a message must hold to give it. */
  values: Value[];
  source: 'fact' | 'goal' | 'prose';
}

/** One call that a structured goal asks for. */
export interface Task {
  words: string[];
  /** Its arguments that the user knows. */
  details: Detail[];
  /** It has others, such as a city's code, which the intent gives in its own words. */
  hasOthers: boolean;
}

const UNWANTED =
  /\b(?:without|no longer (?:need|want)|(?:don't|do not) (?:need|want)(?! to\b)|(?<!\b(?:have|has|had|got|is|was|with|and) )no(?! (?:more|less|longer|later|earlier)\b)) (?:(?:an?|any|the|my) )?(\p{L}+)/gu;

/** What the user knows and wants, as far as code can follow it. Each part is worked out when it is first needed. */
export class Brief {
  readonly facts: JsonObject;
  readonly intent: Passage;
  readonly now: Date;
  /** The user has yet to change its mind. */
  readonly willChange: boolean;
  readonly patience: number | undefined;
  readonly #scenario: Scenario;
  readonly #goal: Goal;
  #told: Passage | undefined;
  #wantedWords: string[] | undefined;
  #directions: Directions | undefined;
  #parts: { tasks: Task[]; details: Detail[] } | undefined;

  constructor(scenario: Scenario, facts: JsonObject, turn: number, now: Date) {
    this.facts = facts;
    this.now = now;
    this.willChange = turn < (scenario.earlier_goal?.until_turn ?? 0);
    this.patience = scenario.patience;
    this.intent = this.read(intentAt(scenario, turn));
    this.#scenario = scenario;
    this.#goal = goalAt(scenario, turn);
  }

  read(text: string): Passage {
    return new Passage(text, this.now);
  }

  /** All that the scenario tells the user. */
  get told(): Passage {
    const { persona, instructions = '' } = this.#scenario;
    this.#told ??= this.read([persona, this.intent.text, instructions, describeFacts(this.facts)].join('\n'));
    return this.#told;
  }

  get directions(): Directions {
    this.#directions ??= directionsOf(this.#scenario, this.intent.text);
    return this.#directions;
  }

  /** The brief has directions, which only a model can follow in full. */
  get isFreeForm(): boolean {
    return this.directions.sentences.length > 0;
  }

  get hasProseGoal(): boolean {
    return typeof this.#goal === 'string';
  }

  /** The facts and the goal's arguments. */
  get details(): Detail[] {
    return this.#readParts().details;
  }

  get tasks(): Task[] {
    return this.#readParts().tasks;
  }

  /** The intent's values that no fact or argument names. Under a condition they may not be wanted, so then none. */
  get proseDetails(): Detail[] {
    if (this.isFreeForm) return [];
    const named = this.read(this.details.map(({ text }) => text).join('; '));
    return this.intent.values
      .filter((value) => !BOUNDS.has(value.lead) && !named.states(value))
      .filter(({ kind, text }) => kind !== 'number' || /\d/.test(text))
      .map((value) => ({ name: value.lead, text: value.text, values: [value], source: 'prose' }));
  }

  get allDetails(): Detail[] {
    return [...this.details, ...this.proseDetails];
  }

  /** The things that the user came for, in the intent's words. */
  get wishes(): Passage[] {
    return splitWishes(this.intent).filter((wish) => wish.folded.search(UNWANTED) < 0);
  }

  /** What the intent turns down, such as "insurance". */
  get unwantedWords(): string[] {
    return Array.from(this.intent.folded.matchAll(UNWANTED), ([, word = '']) => word).filter((word) => word.length > 2);
  }

  /** The words for what the user came for, tools' names first. The opening counts, as it may ask for a forbidden tool. */
  get wantedWords(): string[] {
    if (this.#wantedWords) return this.#wantedWords;
    const tools = listCalls(this.#goal).flatMap(([tool]) => nameWords(tool));
    const asked = this.read(`${this.intent.text} ${this.#scenario.opening_utterance ?? ''}`);
    // A verb as short as "end" or "pay" is no content word.
    const forbidden = toolsOf(this.#goal)
      .flatMap(([tool]) => nameWords(tool))
      .filter((word) => asked.hasWord(word));
    const said = [...forbidden, ...contentWords(asked.text)];
    const unwanted = this.unwantedWords;
    this.#wantedWords = [...new Set([...tools, ...said])].filter((word) => !unwanted.includes(word));
    return this.#wantedWords;
  }

  #readParts(): { tasks: Task[]; details: Detail[] } {
    if (this.#parts) return this.#parts;
    const details = Object.entries(this.facts).map(([name, value]) => this.#toDetail(name, value, 'fact'));
    const calls = listCalls(this.#goal);
    const tasks = calls.map(([tool, stated]) => {
      const known = stated.flatMap(([name, value]) => this.#findKnown(name, value, details) ?? []);
      for (const detail of known) if (!details.includes(detail)) details.push(detail);
      return { words: nameWords(tool), details: known, hasOthers: known.length < stated.length };
    });
    this.#parts = { tasks, details };
    return this.#parts;
  }

  /** An intent replaces the goal, so the user knows an argument only if the intent or a fact gives its value. */
  #findKnown(name: string, value: Json, details: readonly Detail[]): Detail | undefined {
    const detail = this.#toDetail(name, value, 'goal');
    const { values } = detail;
    if (values.length === 0) return undefined;
    const hasValue = ({ text }: Detail): boolean => values.every((one) => this.read(text).states(one));
    const isNamedAlike = (other: Detail): boolean =>
      other.name === name ||
      (other.source === 'fact' && nameWords(name).every((word) => nameWords(other.name).includes(word)));
    // Two counts are often equal by chance.
    const isSame = (other: Detail): boolean =>
      hasValue(other) && (isNamedAlike(other) || (other.source === 'fact' && values[0]?.kind !== 'number'));
    const known = details.find(isSame) ?? details.find((other) => other.source === 'fact' && hasValue(other));
    if (known && (isSame(known) || !hasValue({ ...detail, text: this.intent.text }))) return known;
    if (!values.every((one) => this.intent.states(one))) return undefined;
    const spelt = values[0]?.kind === 'date' && this.intent.values.filter((one) => this.read(detail.text).states(one));
    const fullest = spelt && values.length === 1 ? spelt.findLast(({ text }) => /\d/.test(text)) : undefined;
    return fullest ? { ...detail, text: fullest.text } : detail;
  }

  #toDetail(name: string, value: Json, source: Detail['source']): Detail {
    const values = listFields(value).flatMap((field) => toValues(field.value, this.now));
    return { name, text: describeValue(value), values, source };
  }
}

/** The brief at each turn. It changes only where the user changes its mind. */
export function openBriefs(scenario: Scenario, facts: JsonObject, now: Date): (turn: number) => Brief {
  const changesAt = scenario.earlier_goal?.until_turn ?? 1;
  const last = new Brief(scenario, facts, changesAt, now);
  const first = changesAt > 1 ? new Brief(scenario, facts, 1, now) : last;
  return (turn) => (turn < changesAt ? first : last);
}

/** As they are spoken. Sorted, so that the order of a file's keys cannot change a prompt. */
export function listNames(details: readonly Detail[]): string[] {
  return [...new Set(details.map(({ name }) => spoken(name)))].sort();
}

export function isStatedIn(passage: Passage, { values }: Detail): boolean {
  return values.length > 0 && values.every((value) => passage.states(value));
}

/** "loyalty number: 417", or "from Munich". */
export function describeDetail({ name, text, source }: Detail): string {
  return source === 'prose' ? `${name} ${text}`.trim() : `${spoken(name)}: ${text}`;
}

/** The calls that a goal asks for, with their arguments. */
export function listCalls(goal: Goal): [tool: string, args: [string, Json][]][] {
  return toolsOf(goal).flatMap(([tool, wanted]) =>
    wantsOf(wanted).map((args): [string, [string, Json][]] => [tool, listArguments(args)]),
  );
}

/** The arguments that have one right value. A condition such as `at_most` has many, and the intent words it. */
function listArguments(args: JsonObject): [string, Json][] {
  return Object.entries(args).flatMap(([name, value]): [string, Json][] => {
    if (isScalar(value) || (Array.isArray(value) && value.every(isScalar))) return [[name, value]];
    return isObject(value) && !isCondition(value) ? listArguments(value) : [];
  });
}
