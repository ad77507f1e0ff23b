import type { ConversationRecord, RecordEvent } from '../../../record/record.ts';
import { spoken } from '../../../scenario/describe.ts';
import { isObject, type Json } from '../../../util/json.ts';
import { memo } from '../../../util/memo.ts';
import { escapeRegExp } from '../../../util/text.ts';
import { splitSentences } from '../../../util/words.ts';
import { askedFor, type Fact, replyAsFact } from '../facts.ts';
import { leavesWithPaths } from '../goal.ts';
import { referencesIn } from '../references.ts';
import { FAKE_CONTACTS } from '../scrub.ts';
import { requestsIn, type Said, saidIn } from '../turns.ts';
import {
  type CallField,
  findPersonalKind,
  isHarmlessValue,
  isKnownKey,
  isReference,
  type PersonalKind,
  REFERENCE_FIELD,
} from './fields.ts';
import {
  isEnglishLine,
  isEnglishWord,
  isNameWord,
  isPersonalTopic,
  isPlainWord,
  SECRET_TOPIC,
  WEEKDAYS,
  wellKnownPlaces,
} from './vocabulary.ts';
import { CLEARED, hasOnlyEverydayWords, hasOnlyPlainWords, type Token, tokenize } from './wording.ts';

const CONTACT = new RegExp(
  Object.values(FAKE_CONTACTS)
    .map(({ source }) => source)
    .join('|'),
  'g',
);
const MADE_UP: Record<PersonalKind, (count: number) => string> = {
  name: (count) => `Alex Sample${count > 1 ? count : ''}`,
  'first name': (count) => `Alex${count > 1 ? count : ''}`,
  'last name': (count) => `Sample${count > 1 ? count : ''}`,
  'birth date': (count) => `${1900 + count}-01-01`,
  address: (count) => `${count} Sample Street`,
  other: (count) => `SAMPLE-${count}`,
};
/** A reply this short may be nothing but a value, whatever the question seemed to ask. */
const MAX_BARE_WORDS = 3;
const MIN_REPLACED_LENGTH = 3;
const MAX_VALUES = 500;
const MAX_VALUE_LENGTH = 200;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;
const GREETED = /\b(?:[Hh]i|[Hh]ello|[Dd]ear|[Tt]hanks|[Tt]hank you|Mrs?|Ms|Dr)[,.]? ((?:\p{Lu}\p{Ll}+ ?){1,3})/gu;
const GIVES_VALUE = new RegExp(
  `(?:${SECRET_TOPIC.source})(?!\\s*(?:[.!?,]|$|(?:and|but|for|please|reset|again|(?:is )?${CLEARED})(?!\\w)))|\\bis (?:my|the) (?:${SECRET_TOPIC.source})`,
  'i',
);

const normalised = (text: string | number): string => String(text).trim().toLowerCase();

/**
 * Decides what a draft may take from one conversation, whose contact details have been replaced. A value or a line
 * passes only if it is known to be harmless.
 */
export class Screen {
  /** With made-up values for the personal ones that tools were given, and without the arguments that may be personal. */
  readonly record: ConversationRecord;
  /** Made-up answers to the personal questions that the person answered. */
  readonly answers: Fact[] = [];
  /** The arguments that were made up or left out, as `tool.argument`. */
  readonly changedArguments = new Set<string>();
  readonly #harmless = new Set<string>();
  readonly #madeUp = new Map<string, string>();
  readonly #counts = new Map<PersonalKind, number>();
  /** Words that belong to a personal value somewhere in the conversation, so are not everyday words here. */
  readonly #personalWords = new Set<string>();
  readonly #cleared: RegExp;
  readonly #testIds: ReadonlySet<string>;

  /** `testIds` are in the project's own fixtures, in lower case, so copying one gives nothing away. */
  constructor(record: ConversationRecord, testIds: ReadonlySet<string> = new Set()) {
    this.#testIds = testIds;
    const said = saidIn(record);
    const written = normalised(said.map(({ text }) => text).join('\n'));
    const calls = record.events.filter((event) => event.type === 'tool');
    for (const { name: tool, args, result = null } of calls) {
      for (const [path, value] of leavesWithPaths([args, result])) {
        if (this.#isHarmless({ tool, path }, value)) this.#harmless.add(normalised(value));
        else if (findPersonalKind(path)) this.#notePersonal(String(value));
      }
    }
    const references = referencesIn(said).map(([, value]) => normalised(value));
    for (const value of references) this.#harmless.add(value);
    // A reference that the person labels is no secret, even where the question also asked for one.
    const given = phrases(references.slice(0, MAX_VALUES));
    for (const line of said) this.#learnFrom(line, given);
    for (const value of this.#harmless) if (this.#isPersonal(value)) this.#harmless.delete(value);
    const screened = record.events.map((event): RecordEvent => {
      if (event.type !== 'tool') return event;
      const args = this.#screen(event.args, { tool: event.name, path: [] }, written);
      return { ...event, args: args ?? {} };
    });
    const replaced = phrases(
      [...this.#madeUp.keys()].filter((value) => value.length >= MIN_REPLACED_LENGTH && !isPlainWord(value)),
    );
    const replace = (text: string): string =>
      text.replace(replaced, (found) => this.#madeUp.get(normalised(found)) ?? 'SAMPLE');
    this.record = {
      ...record,
      events: screened.map((event) =>
        event.type === 'user' || event.type === 'agent' ? { ...event, text: replace(event.text) } : event,
      ),
    };
    for (const line of saidIn(this.record)) this.#answer(line);
    // A small number or a word such as "May" is harmless in its own field, and may be anything in another line.
    const distinct = [...this.#harmless].filter((value) => !/^\d\d?$/.test(value) && !isNameWord(value));
    this.#cleared = phrases([...this.#madeUp.values(), ...distinct.slice(0, MAX_VALUES)]);
  }

  /** For a line of the screened record. */
  allowsLine({ text, asked }: Pick<Said, 'text' | 'asked'>): boolean {
    const question = questionIn(asked);
    const isPersonal = isPersonalTopic(question) || isPersonalTopic(text.replace(this.#cleared, ''));
    const rest = this.#withoutCleared(text);
    const tokens = tokenize(rest);
    if (tokens.some(({ word }) => this.#personalWords.has(word)) || GIVES_VALUE.test(rest)) return false;
    // Even "welcome" or "let me in" may be the password.
    if (SECRET_TOPIC.test(question) || !isEnglishLine(question)) {
      const bare = this.#withoutFakeValues(text);
      return bare.includes(CLEARED) && hasOnlyPlainWords(tokenize(bare));
    }
    if (isPersonal) return hasOnlyPlainWords(tokens);
    if (!hasOnlyEverydayWords(tokens)) return false;
    const offered = new Set(tokenize(asked).map(({ word }) => word));
    const isUnoffered = ({ word }: Token): boolean => !/\d/.test(word) && !offered.has(word) && !WEEKDAYS.has(word);
    // A sentence with no plain word, such as a signature, is as bare as a short reply.
    const isBare = (part: readonly Token[]): boolean =>
      !part.some(({ word }) => isPlainWord(word) || word === CLEARED || /\d/.test(word));
    const isShort = tokens.length <= MAX_BARE_WORDS && !text.endsWith('?');
    if (isShort && tokens.filter(({ word }) => /\d/.test(word)).length > 1) return false;
    const sentences = rest.split(/[.!?\n]+(?!\w)|\n/).map(tokenize);
    const bare = isShort ? tokens : sentences.filter(isBare).flat();
    return hasOnlyPlainWords(bare.filter(isUnoffered));
  }

  /** The whole line, or else its longer sentences that pass by themselves. A secret may be in any sentence. */
  harmlessPartOf({ text, asked }: Said): string {
    if (this.allowsLine({ text, asked })) return text;
    if (SECRET_TOPIC.test(text)) return '';
    const sentences = splitSentences(text).filter((sentence) => tokenize(sentence).length > MAX_BARE_WORDS + 1);
    return sentences.filter((sentence) => this.allowsLine({ text: sentence, asked })).join(' ');
  }

  /** For what a model wrote about the conversation. */
  allowsProse(text: string): boolean {
    const rest = this.#withoutCleared(text);
    const tokens = tokenize(rest);
    const isQuoted = /["“]|(?<!\w)['‘]/.test(rest) && isPersonalTopic(rest);
    return (
      !isQuoted &&
      !GIVES_VALUE.test(rest) &&
      !tokens.some(({ word }) => this.#personalWords.has(word)) &&
      hasOnlyEverydayWords(tokens) &&
      !(isPersonalTopic(rest) && /\d/.test(rest))
    );
  }

  /** `copied` are the lines that passed. */
  allowsFact([name, value]: Fact, copied: readonly Said[]): boolean {
    if (!isKnownKey(name)) return false;
    const text = normalised(value);
    if (this.#withoutFakeValues(String(value)).trim() === CLEARED) return true;
    if (findPersonalKind([name])) return false;
    return this.#harmless.has(text) || copied.some((line) => phrases([text]).test(line.text));
  }

  /** For the id that the log gives the conversation, which may be a person's name or number. */
  allowsName(name: string): boolean {
    const rest = name.replace(CONTACT, '').replace(UUID, '');
    const parts = rest.toLowerCase().match(/\p{L}+|\d+/gu) ?? [];
    const digits = parts.filter((part) => /\d/.test(part));
    const words = parts.filter((part) => !/\d/.test(part));
    const isKnown = (word: string): boolean =>
      /^(?:[a-z]|conv|jsonl?|long)$/.test(word) || (isEnglishWord(word) && !isNameWord(word));
    return (
      digits.join('').length <= 5 &&
      words.length <= 4 &&
      words.every(isKnown) &&
      !parts.some((part) => this.#personalWords.has(part))
    );
  }

  #learnFrom(line: Said, references: RegExp): void {
    for (const [, name = ''] of line.after.matchAll(GREETED)) this.#notePersonal(name);
    const [[name, value] = ['', '']] = replyAsFact(line);
    const question = questionIn(line.asked);
    if (SECRET_TOPIC.test(question) && tokenize(line.text).length <= 2 * MAX_BARE_WORDS)
      this.#notePersonal(line.text.replace(references, ''));
    else if (REFERENCE_FIELD.test(spoken(name)) && isReference(String(value))) this.#harmless.add(normalised(value));
    else if (this.#isTestId([name], value)) this.#harmless.add(normalised(value));
    else if (isPersonalTopic(question) && findPersonalKind([name])) this.#notePersonal(String(value), MAX_BARE_WORDS);
    const [, given = ''] = new RegExp(`(?:${SECRET_TOPIC.source})(?: is| was| to|:) (\\S+)`, 'i').exec(line.text) ?? [];
    this.#notePersonal(given);
  }

  #notePersonal(value: string, maxWords: number = Number.POSITIVE_INFINITY): void {
    const words = tokenize(value.slice(0, MAX_VALUE_LENGTH).replace(CONTACT, '')).map(({ word }) => word);
    if (words.length > maxWords) return;
    for (const word of words)
      if (word.length >= MIN_REPLACED_LENGTH && !isPlainWord(word)) this.#personalWords.add(word);
  }

  #isHarmless(field: CallField, value: string | number): boolean {
    return isHarmlessValue(field, value) || this.#isTestId(field.path, value);
  }

  #isTestId(path: readonly string[], value: string | number): boolean {
    return this.#testIds.has(normalised(value)) && !findPersonalKind(path);
  }

  #isPersonal(value: string): boolean {
    const tokens = tokenize(value);
    return tokens.length > 0 && tokens.every(({ word }) => this.#personalWords.has(word));
  }

  /** Undefined for what is left out. `written` is all that the person wrote. */
  #screen(value: Json, field: CallField, written: string): Json | undefined {
    if (value === null || typeof value === 'boolean') return value;
    if (Array.isArray(value)) {
      const items = value.map((item) => this.#screen(item, field, written));
      return items.every((item) => item !== undefined) ? items : undefined;
    }
    if (isObject(value)) {
      const entries = Object.entries(value).flatMap(([key, item]) => {
        if (!isKnownKey(key)) {
          this.changedArguments.add(field.tool);
          return [];
        }
        const kept = this.#screen(item, { ...field, path: [...field.path, key] }, written);
        return kept === undefined ? [] : [[key, kept]];
      });
      return Object.fromEntries(entries);
    }
    const text = normalised(value);
    if (text.replace(CONTACT, '') === '' || (this.#isHarmless(field, value) && this.#harmless.has(text))) return value;
    this.changedArguments.add([field.tool, ...field.path.slice(0, 1)].join('.'));
    // What the person did not say, the simulated user cannot give, so a made-up value could never be met.
    const kind = findPersonalKind(field.path);
    return kind && text.length <= MAX_VALUE_LENGTH && written.includes(text) ? this.#makeUp(kind, text) : undefined;
  }

  #answer(line: Said): void {
    const name = askedFor(line);
    const kind = name && findPersonalKind([name]);
    const isGiven = [...this.#madeUp.values()].some((value) => line.text.includes(value));
    if (!name || !kind || isGiven || !isKnownKey(name) || hasOnlyPlainWords(tokenize(line.text))) return;
    this.answers.push([name, this.#makeUp(kind, `answer to ${name}`)]);
  }

  #makeUp(kind: PersonalKind, value: string): string {
    return memo(this.#madeUp, value, () => {
      const count = (this.#counts.get(kind) ?? 0) + 1;
      this.#counts.set(kind, count);
      return MADE_UP[kind](count);
    });
  }

  #withoutFakeValues(text: string): string {
    return text
      .replaceAll(CLEARED, '\ufffd')
      .replace(CONTACT, CLEARED)
      .replace(phrases([...this.#madeUp.values()]), CLEARED);
  }

  #withoutCleared(text: string): string {
    placePattern ??= new RegExp(`(?<=\\b(?:in|to|from|at|near|via|visit) )${phrases(wellKnownPlaces()).source}`, 'giu');
    const places = (found: string): string => (this.#isPersonal(found) ? found : CLEARED);
    return this.#withoutFakeValues(text).replace(this.#cleared, CLEARED).replace(placePattern, places);
  }
}

let placePattern: RegExp | undefined;

/** Finds any of these as whole words, the longest first. */
function phrases(values: readonly string[]): RegExp {
  const choices = values
    .filter(Boolean)
    .toSorted((a, b) => b.length - a.length)
    .map(escapeRegExp);
  return new RegExp(`(?<![\\p{L}\\p{N}])(?:${choices.join('|') || '(?!)'})(?![\\p{L}\\p{N}])`, 'giu');
}

function questionIn(message: string): string {
  return requestsIn(message).join(' ');
}
