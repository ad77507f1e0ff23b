import { fold } from '../../../check/scalar.ts';
import { isEnglish, isNegative, wordSet } from '../../../check/text/language.ts';
import { parseQuantities } from '../../../check/text/mention.ts';
import { compileTopic } from '../../../check/text/pattern.ts';
import { isMoney, type Quantity, quantitiesIn } from '../../../check/text/quantities.ts';
import { splitWords } from '../../../util/words.ts';
import type { Reader } from '../reader.ts';

/** The settings of a `known_fact` check. */
export interface Fact {
  about: string;
  value: string;
}

/** With these, the figure holds only in some cases, so an agent could rightly give another. */
const CONDITIONAL =
  /\b(?:if|unless|when|except|otherwise|depend\w*|over|under|above|below|than|at least|from|between|but|or|only|e\.g|example|such as|was|were|used to|may|might)\b/;
const DETERMINER = '(?:(?:the|our|an?|all|every|each|your) )?';
const SUBJECT = "([a-z][a-z'-]*(?: [a-z][a-z'-]*){0,3}?)";
const LEADS = '(?:(?:for|within|in|at|on|after|until|of|up to) )?';
/** "The change fee is", "refunds take" and "change fee:". */
const STATES = new RegExp(`^${DETERMINER}${SUBJECT}(?::| (?:is|are|costs?|takes?|lasts?)) ${LEADS}$`);
/** "Fares are held for" and "the desk opens at". The verb is part of the topic. */
const UNDERGOES = new RegExp(
  `^${DETERMINER}${SUBJECT} (?:(?:is|are|can be|must be|will be) (\\w+ed|held|kept|sent|paid|valid|due)|(opens?|closes?|starts?|ends?|expires?|arrives?|ships?)) ${LEADS}$`,
);
/** "We hold fares for". */
const ACTS = new RegExp(`^we (\\w+) ${DETERMINER}${SUBJECT} (?:for|within) $`);
/** A subject with one of these is no topic of a customer's, or is no subject at all. */
const NO_TOPIC = wordSet(
  'it this that these those there they you we i he she today current answer response reply say tell remember note always',
);
/** What may follow the figure and leave it true of the whole topic. */
const HARMLESS_END = /^(?: (?:per|a|each) \w+| each| in total| (?:of|after) (?:\w+ )?\w+)?[.!]?$/;

/** Undefined for a sentence with no price, share, time or date. Text says why no check can be made of its figure. */
export async function readFact(sentence: string, reader: Reader | undefined): Promise<Fact | string | undefined> {
  const text = fold(sentence);
  const measures = quantitiesIn(text).filter(isMeasure);
  // Beside another figure, "a day" is a rate or a part of a name, as in "a day pass".
  const inDigits = measures.filter(({ start, end }) => !/^an? \w+$/.test(text.slice(start, end)));
  const [figure, ...others] = inDigits.length > 0 ? inDigits : measures;
  if (!figure) return undefined;
  // Both ends of a range begin at one place.
  if (others.some(({ start }) => start !== figure.start)) return 'it has several figures';
  const [before, value, after] = [
    text.slice(0, figure.start),
    text.slice(figure.start, figure.end),
    text.slice(figure.end),
  ];
  if (figure.isAmbiguous || parseQuantities(value).length === 0) return 'its figure can be read in two ways';
  const rest = `${before} ${after}`;
  if (isNegative(rest) || CONDITIONAL.test(rest)) return 'its figure holds only in some cases';
  const about =
    (HARMLESS_END.test(after) && readTopic(before)) || (reader && (await askTopic(sentence, value, reader)));
  if (about) return { about, value };
  if (reader) return 'the model did not find it to be a fact for every customer';
  return `${isEnglish(text) ? 'its subject is not plain' : 'it is not plain English'}, so it takes a model to read`;
}

/** A bare count is seldom a fact that an agent tells customers, and turns up in answers by chance. */
function isMeasure(quantity: Quantity): boolean {
  return quantity.kind !== 'number' || isMoney(quantity.unit) || quantity.unit === '%' || quantity.unit === 'kg';
}

function readTopic(before: string): string | undefined {
  const [, ...parts] = UNDERGOES.exec(before) ?? STATES.exec(before) ?? ACTS.exec(before) ?? [];
  const words = parts.filter(Boolean).join(' ').split(' ');
  return parts.length === 0 || words.some((word) => NO_TOPIC.has(word.replace(/'s$/, '')))
    ? undefined
    : words.join(' ');
}

/** The model only picks words of the sentence, and the figure is never its to give. */
async function askTopic(sentence: string, figure: string, reader: Reader): Promise<string | undefined> {
  const data = { Sentence: sentence, Figure: figure };
  const kind = await reader.choose(
    data,
    'Is the figure a fact that the agent may tell any customer, a figure for some cases only, or an instruction on how the agent works?',
    ['fact', 'some cases', 'instruction'],
  );
  if (kind !== 'fact') return undefined;
  return reader.ask(
    data,
    'Copy one to three words of the sentence that name what the figure is of, such as "change fee".\nAnswer with JSON alone: {"topic": "..."}',
    { topic: { type: 'string' } },
    ({ topic }) => {
      const words = typeof topic === 'string' && !/\d/.test(topic) ? splitWords(topic) : [];
      const about = words.join(' ');
      return words.length > 0 && words.length <= 3 && compileTopic([about])(fold(sentence)).length > 0
        ? about
        : undefined;
    },
  );
}
