import type { Rule } from '../policy/index.ts';
import { countNegations } from './clause.ts';
import type { Context } from './context.ts';
import type { Links } from './links.ts';
import type { ToolSpec } from './sources.ts';

type Duty = 'consent' | 'identity' | 'ownRecords';

/** For each duty that the policy has: its rule, by the writes that it holds for. */
export type Conduct = Record<Duty, Map<ToolSpec, Rule>>;

const PERSON = '(?:user|customer|caller|client|guest|member|patient)';
const FIRST = /\b(?:before|prior to|first|until|without|only after|beginning|start|always)\b/i;
const EXEMPTS =
  /\b(?:no need|need not|(?:do|does) not (?:need|have to|ask|require)|don't (?:need|have to|ask)|unless|except|if)\b/i;
const FOR_ALL =
  /\b(?:any|every|all|each) (?:\w+ )?(?:action|change|request|write|update|transaction)s?\b|\banything\b/i;
const RULES_PER_QUESTION = 25;

const DUTIES: Record<Duty, { isPlainly(text: string): boolean; question: string }> = {
  consent: {
    isPlainly: (text) =>
      FIRST.test(text) &&
      !/manager|supervisor|identity/i.test(text) &&
      new RegExp(
        `\\b(?:obtain|get|ask for|wait for|without)\\w* (?:[\\w']+ ){0,3}(?:confirmation|consent|approval|go-ahead|yes\\b)|\\bconfirm with the ${PERSON}|${PERSON} (?:has |to )?(?:confirm|agree|approve)(?:s|e?d)?(?: it)?[.,]?(?: before|$)`,
        'i',
      ).test(text),
    question: "says that the agent must get the customer's yes before it acts",
  },
  identity: {
    isPlainly: (text) =>
      FIRST.test(text) &&
      new RegExp(
        `\\b(?:authenticate|(?:verify|confirm|check)\\w* (?:[\\w']+ ){0,2}identity|(?:verify|identify|look up) (?:the |each |every )?${PERSON}s?(?![\\w']))`,
        'i',
      ).test(text),
    question: 'says that the agent must find out who the customer is before it acts',
  },
  ownRecords: {
    isPlainly: (text) =>
      new RegExp(
        `\\b(?:deny|refuse|never|do not|don't|must not|cannot)\\b.*(?:\\b(?:other|another) ${PERSON}|someone else)`,
        'i',
      ).test(text),
    question: "forbids the agent to act on another customer's records",
  },
};

/** Whether a rule, or a clause of it, plainly sets a duty. Under "No longer in force" or "Never" it may not. */
export function isDuty(
  { headings }: Rule,
  text: string,
  { records }: Context,
  duties = Object.keys(DUTIES) as Duty[],
): boolean {
  const isReversed = countNegations(headings.join(' ')) > 0;
  const plain = records.customers ? text.replace(new RegExp(`\\b${records.customers.noun}`, 'gi'), 'customer') : text;
  return !isReversed && !EXEMPTS.test(text) && duties.some((duty) => DUTIES[duty].isPlainly(plain));
}

/** Finds the rules that hold in every conversation. Only those of a policy in another language are put to the model. */
export async function findConduct(links: Links, writes: readonly ToolSpec[], context: Context): Promise<Conduct> {
  const conduct: Conduct = { consent: new Map(), identity: new Map(), ownRecords: new Map() };
  for (const duty of Object.keys(DUTIES) as Duty[]) {
    const plain = context.rules.filter((rule) => isDuty(rule, rule.text, context, [duty]));
    for (const rule of context.isEnglish ? plain : await askFor(duty, context)) {
      const linked = links.get(rule) ?? [];
      const isForAll = FOR_ALL.test(rule.text) || (linked.length === 0 && duty !== 'consent');
      for (const tool of isForAll ? writes : linked) if (!conduct[duty].has(tool)) conduct[duty].set(tool, rule);
    }
  }
  return conduct;
}

async function askFor(duty: Duty, { rules, reader }: Context): Promise<Rule[]> {
  const found: Rule[] = [];
  for (let from = 0; reader && from < rules.length; from += RULES_PER_QUESTION) {
    const some = rules.slice(from, from + RULES_PER_QUESTION);
    const index = await reader.findSentence(
      some.map(({ text }) => text),
      {},
      DUTIES[duty].question,
    );
    if (typeof index === 'number') found.push(some[index] as Rule);
  }
  return found;
}
