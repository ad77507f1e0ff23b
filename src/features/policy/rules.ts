import { resolve } from 'node:path';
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
  /** The headings above it, outermost first, without the title. */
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
const DEMANDS =
  /\b(?:must|should|shall|only|can|cannot|can't|may|never|always|not|don't|ha(?:ve|s) to|needs?|requires?|required|if|unless|at most|at least)\b/i;
const DESCRIBES = /^(?:each|there|the|our|all|an?|for (?:each|example)|note|you are|after|this|it)\b/i;

interface Block {
  text: string;
  line: number;
  /** Of a heading. */
  level?: number;
  isItem?: boolean;
}

/** `files` are relative to `root`. */
export function readRules(files: readonly string[], root: string): Rule[] {
  const all = files.flatMap((file) => findRules(plainForm(readText(resolve(root, file), file, MEBIBYTE)), file));
  const rules = [...new Map(all.map((rule) => [rule.id, rule])).values()];
  if (rules.length <= MAX_RULES) return rules;
  throw new InputError(`That is ${grouped(rules.length)} rules, and the limit is ${grouped(MAX_RULES)}.`);
}

export function isRuleId(tag: string): boolean {
  return /^rule-[0-9a-f]{8}$/.test(tag);
}

export function findRules(text: string, file: string): Rule[] {
  const blocks = splitBlocks(text.replace(WITHDRAWN, (withdrawn) => withdrawn.replace(/[^\n]/g, '')));
  const hasTitle = blocks[0]?.level === 1 && blocks.filter(({ level }) => level === 1).length === 1;
  const rules: Rule[] = [];
  const open: string[] = [];
  /** A few words and a colon, which head the list after them. */
  let label: string[] = [];
  for (let index = hasTitle ? 1 : 0; index < blocks.length; index++) {
    const { text: written, line, level, isItem } = blocks[index] as Block;
    if (!isItem) label = [];
    if (level) {
      open.length = level;
      open[level - 1] = written;
      continue;
    }
    const sentences = splitOutsideQuotes(written);
    if (!isItem && written.endsWith(':') && blocks[index + 1]?.isItem) {
      const lead = sentences.pop() ?? '';
      const items: string[] = [];
      const isLabel = splitWords(lead).length <= MAX_LABEL_WORDS || /\brules?\b|guidelines|policy/i.test(lead);
      if (isLabel) label = [lead.slice(0, -1)];
      else while (blocks[index + 1]?.isItem) items.push((blocks[++index] as Block).text);
      if (!isLabel) sentences.push(`${lead} ${items.join('; ')}`);
    }
    const headings = [...open.filter(Boolean), ...label];
    for (const sentence of sentences) {
      const id = `rule-${digestText(splitWords(`${headings.join(' ')} ${sentence}`).join(' ')).slice(0, 8)}`;
      rules.push({ id, text: sentence, headings, file, line, onlyDescribes: !isRule(sentence) });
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
    const isItem = BULLET.test(written);
    if (isCode || isFence || !/[\p{L}\p{N}]/u.test(words)) last = undefined;
    else if (last && !marks && !isItem && !/[.!?:]$/.test(last.text) && !/^\p{Lu}/u.test(words))
      last.text += ` ${words}`;
    else {
      const block = { text: words, line: index + 1, level: marks?.length, isItem };
      blocks.push(block);
      last = marks ? undefined : block;
    }
  }
  return blocks;
}
