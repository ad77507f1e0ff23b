import { isPolite, isQuestion } from '../../check/text/manner.ts';
import { percent } from '../../format/numbers.ts';
import { sum } from '../../stats/descriptive.ts';
import { type Random, seededRandom, shuffled } from '../../stats/random.ts';
import { splitWords } from '../../util/words.ts';

const FOLDS = 5;
const MIN_MESSAGES = 30;
/** The commonest words show manner more than topic, in any language. */
const COMMON_WORDS = 50;
const MAX_CONVERSATIONS = 1000;

/** One conversation's messages. A fold takes whole conversations, so that no user is both learnt and tested. */
type Messages = readonly string[];
type Features = ReadonlySet<string>;

/** Balanced accuracies on single messages: 0.5 is chance. Null where a side has too few messages. */
export interface Separation {
  simulatedFromReal: number | null;
  /** The same between two halves of the real users: what a perfect simulator would get. */
  realFromReal: number | null;
}

/** An even sample of a run's conversations, of bounded size. */
export class MessageSample {
  readonly conversations: Messages[] = [];
  readonly #random: Random = seededRandom('messages');
  #seen = 0;

  add(messages: Messages): void {
    if (messages.length === 0) return;
    const place = ++this.#seen <= MAX_CONVERSATIONS ? this.#seen - 1 : Math.floor(this.#random() * this.#seen);
    if (place < MAX_CONVERSATIONS) this.conversations[place] = messages;
  }
}

export function measureSeparation(simulated: MessageSample, real: MessageSample): Separation {
  const [ours = [], people = []] = [simulated, real].map(({ conversations }) =>
    shuffled(conversations, seededRandom('folds')).map((messages) => messages.map(listFeatures)),
  );
  const half = people.length >> 1;
  return {
    simulatedFromReal: crossValidate([ours, people]),
    realFromReal: crossValidate([people.slice(0, half), people.slice(half)]),
  };
}

export function describeSeparation({ simulatedFromReal, realFromReal }: Separation): string {
  if (simulatedFromReal === null) {
    return `Telling the two apart takes ${MIN_MESSAGES} unscripted messages from ${FOLDS} conversations on each side.`;
  }
  const halves =
    realFromReal === null ? '' : `, and one half of the real users from the other ${percent(realFromReal, 1)}`;
  return `A simple classifier tells a simulated message from a real one ${percent(simulatedFromReal, 1)} of the time${halves}. Chance is 50%.`;
}

function listFeatures(text: string): Features {
  const words = splitWords(text);
  const marks = {
    capital: /^\p{Lu}/u.test(text),
    stop: /[.。]$/.test(text),
    exclaims: /[!！]/.test(text),
    comma: /[,、，]/.test(text),
    question: isQuestion(text),
    polite: isPolite(text),
    [`length ${Math.round(Math.log2(words.length + 1))}`]: true,
  };
  return new Set([...words, ...Object.keys(marks).flatMap((mark) => (marks[mark] ? ` ${mark}` : []))]);
}

/** Naive Bayes on the marks of style and the commonest words, with equal priors. */
function crossValidate(sides: readonly Features[][][]): number | null {
  if (sides.some((side) => side.length < FOLDS || side.flat().length < MIN_MESSAGES)) return null;
  const totals = countFeatures(sides.flat(2));
  const ranked = [...totals.keys()].sort((a, b) => (totals.get(b) ?? 0) - (totals.get(a) ?? 0));
  const isMark = (feature: string): boolean => feature.startsWith(' ');
  const used = [...ranked.filter(isMark), ...ranked.filter((feature) => !isMark(feature)).slice(0, COMMON_WORDS)];
  const recalls = Array.from({ length: FOLDS }, (_, fold) => {
    const [first = [], second = []] = sides.map((side) => {
      const learnt = side.filter((_, at) => at % FOLDS !== fold).flat();
      const counts = countFeatures(learnt);
      return used.map((feature) => ((counts.get(feature) ?? 0) + 1) / (learnt.length + 2));
    });
    const favoursFirst = (message: Features): boolean =>
      used.reduce((odds, feature, at) => {
        const [a = 0, b = 0] = [first[at], second[at]];
        return odds + Math.log(message.has(feature) ? a / b : (1 - a) / (1 - b));
      }, 0) > 0;
    return sum([...sides.entries()], ([place, side]) => {
      const tested = side.filter((_, at) => at % FOLDS === fold).flat();
      return tested.filter((message) => favoursFirst(message) === (place === 0)).length / side.flat().length;
    });
  });
  return sum(recalls, Number) / sides.length;
}

function countFeatures(messages: readonly Features[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const message of messages) for (const feature of message) counts.set(feature, (counts.get(feature) ?? 0) + 1);
  return counts;
}
