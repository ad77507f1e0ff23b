import { groupBy } from '../../stats/clusters.ts';
import type { Rule } from '../policy/index.ts';
import type { Context } from './context.ts';
import type { ToolSpec } from './sources.ts';
import { bestOf, countShared, haveSameRoot, stemsOf } from './words.ts';

const RESTRICTS =
  /\b(?:only|cannot|can't|must|never|not|don't|no|unless|forbid\w*|prohibit\w*|refuse|deny|decline|avoid|final|non-\w+|requires?|needs?|at most|at least|up to|(?:can|may)\b.*\b(?:if|within))\b/i;
const MAX_DESCRIBING_WORDS = 4;
const ALL_TOOLS = 'all of them';

/** Which writes each rule is about. A rule about none in particular has an empty list. */
export type Links = Map<Rule, ToolSpec[]>;

/** In a language whose words are not known here, any sentence may. */
export function mayRestrict(text: string, isEnglishPolicy: boolean): boolean {
  return !isEnglishPolicy || RESTRICTS.test(text);
}

/** By the words of a rule and its headings. Those of a policy in another language are put to the model. */
export async function linkRules({ rules, reader, isEnglish }: Context, writes: readonly ToolSpec[]): Promise<Links> {
  const links: Links = new Map();
  const asksModel = reader && writes.length > 0 && !isEnglish;
  for (const rule of rules) {
    const named = writes.filter(({ name }) => rule.text.split(/[^\w-]+/).includes(name) && /[_A-Z]/.test(name));
    const linked = [named, matchByWords(rule.headings.join(' '), writes), matchByWords(rule.text, writes)];
    const [own = []] = linked.filter((found) => found.length > 0);
    // Under a heading for several tools, a sentence may be about one of them.
    const narrowed = own.length > 1 ? own.filter((tool) => hasOwnWord(rule.text, tool, own)) : own;
    links.set(rule, narrowed.length > 0 ? narrowed : own);
    if (own.length > 0 || !asksModel) continue;
    const actions = Object.fromEntries(writes.map(({ name, description }) => [name, description]));
    const choices = ['none', ALL_TOOLS, ...Object.keys(actions)];
    const answer = await reader.choose(
      { Actions: actions, Rule: rule.text },
      'Which action is this rule about?',
      choices,
    );
    links.set(
      rule,
      writes.filter(({ name }) => answer === name || answer === ALL_TOOLS),
    );
  }
  // A rule that names no tool is about those of its section.
  for (const section of groupBy(
    rules.filter(({ headings }) => headings.length > 0),
    ({ headings }) => headings.join('\n'),
  )) {
    const tools = [...new Set(section.flatMap((rule) => links.get(rule) ?? []))];
    for (const rule of section) {
      if (links.get(rule)?.length === 0 && (tools.length === 1 || mayRestrict(rule.text, isEnglish)))
        links.set(rule, tools);
    }
  }
  return links;
}

/**
 * The writes that a text may speak of: by a verb or a last word that no other has, or by a shared verb with another word
 * of the name. A word of a short description that no other tool has counts too, as "goodwill" does.
 */
export function listNamed(text: string, writes: readonly ToolSpec[]): ToolSpec[] {
  const words = stemsOf(text);
  const has = (word: string): boolean => words.some((said) => haveSameRoot(said, word));
  const withVerb = writes.filter(({ name }) => has(stemsOf(name)[0] ?? ''));
  const byVerb = groupBy(withVerb, ({ name }) => stemsOf(name)[0] ?? '').flatMap((rivals) => {
    const withObject = rivals.filter(({ name }) => has(stemsOf(name).at(-1) ?? ''));
    const score = ({ name }: ToolSpec): number => stemsOf(name).slice(1).filter(has).length;
    return rivals.length === 1 ? rivals : bestOf(withObject.length > 0 ? withObject : rivals, score);
  });
  return writes.filter((tool) => {
    const others = writes.filter((other) => other !== tool);
    const taken = others.flatMap(({ name, description }) => stemsOf(`${name} ${description}`));
    const described = stemsOf(tool.description);
    const own = [
      ...stemsOf(tool.name).slice(1).slice(-1),
      ...(described.length <= MAX_DESCRIBING_WORDS ? described : []),
    ];
    const isRecord = (word: string): boolean =>
      tool.required.some(([name]) => stemsOf(name).join(' ') === `${word} id`);
    return byVerb.includes(tool) || own.some((word) => has(word) && !taken.includes(word) && !isRecord(word));
  });
}

/** A tool's verb has to be there, or a word that no other tool's name has. */
function matchByWords(text: string, writes: readonly ToolSpec[]): ToolSpec[] {
  const words = stemsOf(text);
  const withVerb = writes.filter(({ name }) => words.some((word) => haveSameRoot(word, stemsOf(name)[0] ?? '')));
  const verbs = new Set(withVerb.map(({ name }) => stemsOf(name)[0]));
  const best = [...verbs].flatMap((verb) =>
    bestOf(withVerb, ({ name }) => (stemsOf(name)[0] === verb ? 1 + countShared(stemsOf(name).slice(1), words) : 0)),
  );
  return [...best, ...writes.filter((tool) => !withVerb.includes(tool) && hasOwnWord(text, tool, writes, -1))];
}

/** `from` is where in the tool's name to begin. */
function hasOwnWord(text: string, tool: ToolSpec, all: readonly ToolSpec[], from = 0): boolean {
  const others = all.filter((other) => other !== tool).flatMap(({ name }) => stemsOf(name));
  const own = stemsOf(tool.name)
    .slice(from)
    .filter((word) => !others.includes(word));
  return all.length > 1 && countShared(own, stemsOf(text)) > 0;
}
