import { type ConversationRecord, isAgentCall, type RecordEvent } from '../../record/record.ts';
import { mask, pseudonym } from '../../redact/masking.ts';
import { findNumbers, type Hint, hintIn, type NumberMatch, passesLuhn } from '../../redact/numbers.ts';
import { PrivateValues, privateValuesIn } from '../../redact/private-values.ts';
import { spoken } from '../../scenario/describe.ts';
import { digestText } from '../../util/digest.ts';
import { isObject, type Json } from '../../util/json.ts';
import { memo } from '../../util/memo.ts';
import { splitWords } from '../../util/words.ts';
import { isRequest } from './turns.ts';

const LETTER = String.raw`\p{Script=Latin}\p{Script=Cyrillic}\d`;
const AT = String.raw`@|%40| ?[[(]at[\])] ?| at (?=[\w-]{1,63} dot )`;
const DOT = String.raw`\.| dot | ?[[(]dot[\])] ?`;
const EMAIL = new RegExp(
  `[${LETTER}_][${LETTER}_.%+'-]{0,63}(?:${AT})(?:[${LETTER}-]{1,63}(?:${DOT})){1,6}[a-z]{2,24}`,
  'giu',
);
const MAY_HOLD_EMAIL = /@|%40|[[(]at[\])]| dot /i;

const MAX_ANSWER_READ = 2000;

type Change = (text: string, hint: Hint | undefined) => string;

/**
 * The same conversations, with fictional e-mail addresses, phone and card numbers. All are read before any is changed,
 * so a number that one field shows to be a phone's is replaced also where it stands bare.
 */
export function scrubRecords(
  records: readonly ConversationRecord[],
  salt: string,
  personalFields: ReadonlySet<string> = new Set(),
): ConversationRecord[] {
  const fake = createFaker(salt);
  const evidenceByKey = new Map<string, Set<NumberMatch['evidence']>>();

  function learn(text: string, hint: Hint | undefined): string {
    for (const { key, evidence } of findNumbers(inAscii(text), hint, () => false)) {
      memo(evidenceByKey, key, () => new Set()).add(evidence);
    }
    return text;
  }

  function isPersonal(key: string): boolean {
    const seen = evidenceByKey.get(key);
    return seen !== undefined && (seen.has('sure') || (seen.has('shape') && !seen.has('reference')));
  }

  function replace(text: string, hint: Hint | undefined): string {
    const plain = inAscii(text);
    const emails = [...(MAY_HOLD_EMAIL.test(plain) ? plain.matchAll(EMAIL) : [])].map(({ 0: found, index }) => {
      const key = found.toLowerCase().replace(new RegExp(AT), '@').replace(new RegExp(DOT, 'g'), '.');
      return { start: index, end: index + found.length, kind: 'email' as const, key };
    });
    const numbers = findNumbers(plain, hint, isPersonal).filter(({ key }) => isPersonal(key));
    let done = 0;
    let result = '';
    for (const { start, end, kind, key } of [...emails, ...numbers].sort((a, b) => a.start - b.start)) {
      if (start >= done) result += text.slice(done, start) + fake(kind, key);
      done = Math.max(done, end);
    }
    // Logs cut emoji in half, and half of one can be neither digested nor saved.
    return (result + text.slice(done)).toWellFormed();
  }

  for (const record of records) mapTexts(record, learn);
  return records.map((record) => withoutDeclared(mapTexts(record, replace), personalFields));
}

/** Full-width forms, dashes and spaces as ASCII. Each character keeps its place. */
function inAscii(text: string): string {
  return text
    .replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize('NFKC'))
    .replace(/[\u2010-\u2015\u2212]|(?<=\d)ー(?=\d)/g, '-')
    .replace(/[\u00a0\u2009\u202f\u3000]/g, ' ');
}

/** Keeps only what a draft is made from, so that nothing else can slip through unscrubbed. */
function mapTexts(
  { scenario, replicate, events, ending, now }: ConversationRecord,
  change: Change,
): ConversationRecord {
  let asked: Hint | undefined;
  let answer = '';
  const changed = events.flatMap((event): RecordEvent[] => {
    if (event.type === 'user') answer = '';
    // Parts and acts are left out, because their values are not scrubbed.
    if (event.type === 'user') return [{ ...event, text: change(event.text, asked), parts: undefined, act: undefined }];
    if (event.type === 'agent') {
      answer = `${answer.slice(-MAX_ANSWER_READ)}\n${event.text}`;
      asked = hintInRequest(answer);
      return [{ ...event, text: change(event.text, undefined), parts: undefined }];
    }
    if (!isAgentCall(event)) return [];
    const { turn, by, name, source, read_only, args, result = null, error } = event;
    // This keeps a result that was never logged apart from one that is null.
    const no_result = event.result === undefined && error === undefined ? 'not_finished' : undefined;
    const values = { args: mapValue(args, change), result: mapValue(result, change) };
    return [
      {
        type: 'tool',
        turn,
        by,
        name: change(name, undefined),
        source,
        read_only,
        ...values,
        error: error && 'failed',
        no_result,
      },
    ];
  });
  const name = change(scenario, undefined);
  return { scenario: name, replicate, id: name, events: changed, ending, now };
}

/** The kind of number that the agent last asked for, also where a "please" or a "thanks" follows the request. */
function hintInRequest(answer: string): Hint | undefined {
  const sentences = answer.trim().split(/(?<=[.!。])\s+|(?<=\?)\n+/);
  const last = sentences.at(-1) ?? '';
  const request = sentences.findLast((sentence) => isRequest(sentence) && splitWords(sentence).length > 1);
  return hintIn(last) ?? (/\bnumber\b/i.test(last) ? undefined : hintIn(request ?? ''));
}

function mapValue(value: Json, change: Change, hint?: Hint): Json {
  if (typeof value === 'string') return change(value, hint);
  if (typeof value === 'number') {
    const changed = change(String(value), hint);
    return changed === String(value) ? value : changed;
  }
  if (Array.isArray(value)) return value.map((item) => mapValue(item, change, hint));
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => {
    // In `order_phone` the last word says what the value is.
    const words = spoken(key);
    const lastWord = words.replace(/ (?:number|no)$/, '').replace(/.* /s, '');
    const own = hintIn(words) ?? hintIn(lastWord);
    const inherited = hint === 'reference' ? undefined : hint;
    return [change(key, undefined), mapValue(item, change, own ?? inherited)];
  });
  return Object.fromEntries(entries);
}

/** Masks what cassettes mask: secrets, passwords and the fields declared personal. */
function withoutDeclared(record: ConversationRecord, personalFields: ReadonlySet<string>): ConversationRecord {
  const values = new PrivateValues();
  const calls = record.events.flatMap((event) => (event.type === 'tool' ? [event.args, event.result] : []));
  for (const found of privateValuesIn(calls, personalFields)) values.add(found);
  const masked = <Value>(value: Value): Value => mask(value, { values, personalFields, replace: pseudonym });
  const events = record.events.map((event): RecordEvent => {
    if (event.type === 'tool') return { ...event, args: masked(event.args), result: masked(event.result) };
    return event.type === 'user' || event.type === 'agent' ? { ...event, text: masked(event.text) } : event;
  });
  return { ...record, scenario: masked(record.scenario), events };
}

type ContactKind = 'email' | 'phone' | 'card';

/** Finds the values made here. example.com and 555-0100 to 555-0199 are reserved for fiction. */
export const FAKE_CONTACTS: Record<ContactKind, RegExp> = {
  email: /person\d+@example\.com/,
  phone: /\d{3}-555-01\d\d/,
  card: /4000000000\d{6}/,
};

const SLOTS = 80_000;

const SPELLINGS: Record<ContactKind, (slot: number) => string> = {
  email: (slot) => `person${slot}@example.com`,
  phone: (slot) => `${200 + Math.floor(slot / 100)}-555-01${String(slot % 100).padStart(2, '0')}`,
  card: (slot) => {
    const body = `4000000000${String(slot).padStart(5, '0')}`;
    return body + [...'0123456789'].find((check) => passesLuhn(body + check));
  },
};

/**
 * Gives each real value a fictional one of its own. The same salt gives the same values, and without the salt nobody
 * can test a guess against them.
 */
function createFaker(salt: string): (kind: ContactKind, key: string) => string {
  const given = new Map<string, string>();
  const taken = new Set<string>();
  return (kind, key) =>
    memo(given, key, () => {
      let slot = Number.parseInt(digestText(`${salt} ${key}`).slice(0, 8), 16) % SLOTS;
      while (taken.has(SPELLINGS[kind](slot))) slot++;
      taken.add(SPELLINGS[kind](slot));
      return SPELLINGS[kind](slot);
    });
}
