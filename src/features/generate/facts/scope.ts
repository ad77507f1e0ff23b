import { fold } from '../../../check/scalar.ts';
import { mentions } from '../../../check/text/mention.ts';
import { compileTopic } from '../../../check/text/pattern.ts';
import type { Rule } from '../../policy/index.ts';
import type { Reader } from '../reader.ts';
import type { Fact } from './read-fact.ts';

const MAX_RELATED = 10;
const REFERS_BACK = /^(?:it|its|they|this|that|these|those|but|however|except)\b/;

/** Why a fact may not hold for every customer, going by what stands around its sentence. */
export async function findLimit(
  fact: Fact,
  rule: Rule,
  rules: readonly Rule[],
  reader?: Reader,
): Promise<string | undefined> {
  const topic = compileTopic([fact.about]);
  // "Refunds", above a sentence on refunds, only names the topic.
  const headings = rule.headings.filter((heading) => compileTopic([heading])(fold(rule.text)).length === 0);
  const next = rules[rules.indexOf(rule) + 1];
  const related = rules.filter((other) => {
    const text = fold(other.text);
    return (
      other !== rule &&
      !mentions(text, fact.value) &&
      (topic(text).length > 0 || (other === next && REFERS_BACK.test(text)))
    );
  });
  const [heading, other] = [headings.at(-1), related[0]];
  const limit = heading ? `the heading "${heading}"` : other && `line ${other.line}`;
  if (!limit) return undefined;
  if (!reader) return `${limit} may limit it to some cases, which takes a model to read`;
  const answer = await reader.choose(
    {
      Headings: headings,
      Sentence: rule.text,
      'Other sentences': related.slice(0, MAX_RELATED).map(({ text }) => text),
    },
    `Given its headings and the other sentences, does the sentence's ${fact.value} hold for every customer, or only for some customers or products?`,
    ['every customer', 'some'],
  );
  return answer === 'every customer' ? undefined : `${limit} may limit it to some cases`;
}
