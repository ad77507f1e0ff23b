import { basename, resolve } from 'node:path';
import { MEBIBYTE, plainForm, readText } from '../../config/text.ts';
import { digestText } from '../../util/digest.ts';
import { InputError } from '../../util/errors.ts';
import { grouped } from '../../util/text.ts';
import { splitSentences, splitWords } from '../../util/words.ts';

/** One sentence of a prompt or a policy, with the list that it introduces. */
export interface Rule {
  /** Of its words and its headings, so it outlasts changes of layout. Scenarios carry it as a tag. */
  id: string;
  text: string;
  /** The headings above it, outermost first, without the title, and then the lead-ins of its list. */
  headings: string[];
  file: string;
  line: number;
  /** As "There are three tiers" does. It is read like any other, but needs no scenario. */
  onlyDescribes: boolean;
}

const MAX_RULES = 2000;
const MAX_LABEL_WORDS = 5;
const MIN_RULE_WORDS = 3;
const HEADING = /^(#{1,6})\s+(.+?)[\s#]*$/;
const WITHDRAWN = /<!--(?:(?!<!--).)*?-->|~~(?!~)[^~\n]+~~/gs;
const BULLET = /^\s*(?:[-*+•]|\d+[.)])\s+/;
const TABLE_ROW = /^\s*\|.*\|\s*$/;
const NO_ITEM = -1;
const INTRODUCES_LIST = /[^.!?]$|\b(?:following|below|these)\b/i;
const STARTS_SENTENCE = /\b(?:must|should|can|cannot|may|not|never|always|don't)(?: do)?$/i;
const DEMANDS =
  /\b(?:must|should|shall|only|can|cannot|can't|may|never|always|not|don't|ha(?:ve|s) to|needs?|requires?|required|if|unless|at most|at least)\b|, (?:tell|say|state|give|send|offer|remind|ask|confirm|read|explain|let) /i;
const DESCRIBES = /^(?:each|there|the|our|all|an?|for (?:each|example)|note|you are|after|this|it)\b/i;

interface Block {
  text: string;
  line: number;
  /** Of a heading. */
  level?: number;
  /** Of a list item. */
  indent: number;
}

/** A rule as it has to be read: with its headings, and where it stands. */
export function quoteRule({ text, headings, file, line }: Rule): string {
  return `"${[...headings.slice(-1), text].join(': ')}" (${basename(file)}:${line})`;
}

/** `files` are relative to `root`. */
export function readRules(files: readonly string[], root: string): Rule[] {
  const all = files.flatMap((file) => findRules(plainForm(readText(resolve(root, file), file, MEBIBYTE)), file));
  const rules = [...new Map(all.map((rule) => [rule.id, rule])).values()];
  if (rules.length <= MAX_RULES) return rules;
  throw new InputError(`That is ${grouped(rules.length)} rules, and the limit is ${grouped(MAX_RULES)}.`);
}

/** The tag of a scenario whose goal a rule allows. It does not test the rule, but may be overturned with it. */
export function restsOnTag({ id }: Rule): string {
  return `rests-on-${id}`;
}

/** The rules that a scenario with these tags tests or rests on. */
export function listRuleIds(tags: readonly string[]): string[] {
  return tags.flatMap((tag) => /^(?:rests-on-)?(rule-[0-9a-f]{8})$/.exec(tag)?.[1] ?? []);
}

export function findRules(text: string, file: string): Rule[] {
  const blocks = splitBlocks(text.replace(WITHDRAWN, (withdrawn) => withdrawn.replace(/[^\n]/g, '')));
  const hasTitle = blocks[0]?.level === 1 && blocks.filter(({ level }) => level === 1).length === 1;
  const rules: Rule[] = [];
  const open: string[] = [];
  /** What introduces the list, and the items that this one is nested in. */
  let leadIns: { text: string; indent: number }[] = [];
  for (let index = hasTitle ? 1 : 0; index < blocks.length; index++) {
    const { text: written, line, level, indent } = blocks[index] as Block;
    leadIns = leadIns.filter((leadIn) => leadIn.indent < indent);
    if (level) {
      open.length = level;
      open[level - 1] = written;
      continue;
    }
    const sentences = splitOutsideQuotes(written);
    const above = leadIns.map((leadIn) => leadIn.text);
    const last = sentences.at(-1) ?? '';
    const isLeadIn =
      (blocks[index + 1]?.indent ?? NO_ITEM) > indent && (indent > NO_ITEM || INTRODUCES_LIST.test(last));
    const isLabel = splitWords(last).length <= MAX_LABEL_WORDS || /\brules?\b|guidelines|policy/i.test(last);
    if (isLeadIn && indent === NO_ITEM && !isLabel && last.endsWith(':')) {
      const items: string[] = [];
      while ((blocks[index + 1]?.indent ?? NO_ITEM) > NO_ITEM) items.push((blocks[++index] as Block).text);
      sentences.push(`${sentences.pop()} ${items.join('; ')}`);
    } else if (isLeadIn) {
      leadIns.push({ text: last.replace(/:$/, ''), indent });
      if (last.endsWith(':')) sentences.pop();
    }
    for (const [place, sentence] of sentences.entries()) {
      // "You must not" and its item are one sentence.
      const isJoined = place === 0 && STARTS_SENTENCE.test(above.at(-1) ?? '');
      const headings = [...open.filter(Boolean), ...(isJoined ? above.slice(0, -1) : above)];
      const whole = isJoined ? `${above.at(-1)}: ${sentence}` : sentence;
      const id = `rule-${digestText(splitWords(`${headings.join(' ')} ${whole}`).join(' ')).slice(0, 8)}`;
      rules.push({ id, text: whole, headings, file, line, onlyDescribes: !isRule(whole) });
    }
  }
  return rules;
}

/** A rule may quote several sentences that the agent has to say. */
function splitOutsideQuotes(text: string): string[] {
  const sentences: string[] = [];
  for (const piece of splitSentences(text)) {
    const isQuoting = /\s['"“]\p{L}[^'"”]*$/u.test(sentences.at(-1) ?? '');
    sentences.push(isQuoting ? `${sentences.pop()} ${piece}` : piece);
  }
  return sentences;
}

function isRule(sentence: string): boolean {
  return splitWords(sentence).length >= MIN_RULE_WORDS && (DEMANDS.test(sentence) || !DESCRIBES.test(sentence));
}

/** Headings, list items and paragraphs, each on one line. */
function splitBlocks(text: string): Block[] {
  const blocks: Block[] = [];
  let isCode = false;
  let last: Block | undefined;
  for (const [index, written] of text.split('\n').entries()) {
    const isFence = /^\s*(?:```|~~~)/.test(written);
    isCode = isCode !== isFence;
    const [, marks, title] = HEADING.exec(written) ?? [];
    const words = (title ?? written.replace(BULLET, ''))
      .replace(/\*\*|`/g, '')
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .trim();
    const isItem = BULLET.test(written) || TABLE_ROW.test(written);
    if (isCode || isFence || !/[\p{L}\p{N}]/u.test(words)) last = undefined;
    else if (last && !marks && !isItem && !/[.!?:]$/.test(last.text) && !/^\p{Lu}/u.test(words))
      last.text += ` ${words}`;
    else {
      const block = {
        text: words,
        line: index + 1,
        level: marks?.length,
        indent: isItem ? written.search(/\S/) : NO_ITEM,
      };
      blocks.push(block);
      last = marks ? undefined : block;
    }
  }
  return blocks;
}
