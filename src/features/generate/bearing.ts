import type { Rule } from '../policy/index.ts';
import type { Conduct } from './conduct.ts';
import type { Context } from './context.ts';
import { type Links, listNamed } from './links.ts';
import type { ToolSpec } from './sources.ts';
import { POINTS_BACK, stemsOf } from './words.ts';

const POINTS_AT_ALL = /\b(?:the above|(?:these|those|all|any of the) (?:rules|limits|restrictions))\b/i;
const PRONOUN = /\b(?:this|these|those|it|ones?(?= (?:can|may|are|is))|do so)\b/i;
const ABOUT_ANY_WRITE = /\b(?:changes?|writes?|actions?|updates?)\b|\bdo (?:anything|nothing)\b|\bread[- ]only\b/i;

/**
 * The writes that each sentence could bear on: those that it or its headings name, and those of the sentence that it
 * goes on from. One that names none bears on all that act on the records it speaks of.
 */
export function findBearing(links: Links, conduct: Conduct, writes: readonly ToolSpec[], context: Context): Links {
  const bearing: Links = new Map();
  let previous: { rule?: Rule; tools: readonly ToolSpec[] } = { tools: [] };
  for (const rule of context.rules) {
    const { text, file, line } = rule;
    const named = listNamed(text, writes);
    const own = [...(links.get(rule) ?? []), ...named];
    const isSameParagraph = previous.rule?.file === file && previous.rule.line === line;
    const goesOn = POINTS_BACK.test(text) || (own.length === 0 && (isSameParagraph || PRONOUN.test(text)));
    const inherited = POINTS_AT_ALL.test(text) ? writes : goesOn ? previous.tools : [];
    const bound = writes.filter((tool) => Object.values(conduct).some((byTool) => byTool.get(tool) === rule));
    const wider = own.length === 0 ? listByRecords(rule, writes, context) : [];
    bearing.set(rule, [...new Set([...own, ...inherited, ...wider])]);
    previous = { rule, tools: [...new Set([...own, ...inherited, ...bound])] };
  }
  return bearing;
}

/** Nearly every sentence speaks of the customer, so that table's name says nothing. */
function listByRecords({ text, headings }: Rule, writes: readonly ToolSpec[], { records }: Context): ToolSpec[] {
  const words = stemsOf(`${headings.join(' ')} ${text}`);
  const spokenOf = records.tables.filter(
    (table) => table !== records.customers && stemsOf(table.noun).every((word) => words.includes(word)),
  );
  if (spokenOf.length === 0) return ABOUT_ANY_WRITE.test(text) ? [...writes] : [];
  return writes.filter(({ required }) =>
    required.some(([name]) => spokenOf.some((table) => table === records.tableFor(name))),
  );
}
