import type { Scalar } from '../../check/scalar.ts';
import { spoken } from '../../scenario/describe.ts';
import { type Clause, forbids, isAbsolute, isPlain, quote, type Reading } from './clause.ts';
import type { Field } from './fields.ts';
import type { Action } from './samples.ts';
import { countShared, stemsOf } from './words.ts';

/** The values of a category that a text names. A yes or a no is named by its field, as in "insurance". */
export function namedValues(text: string, { spec }: Action, { name, values }: Field): Scalar[] {
  const own = stemsOf(spec.name);
  if (values.every((value) => /^(?:true|false|yes|no)$/i.test(String(value)))) {
    const words = stemsOf(name).filter((word) => !own.includes(word));
    return words.length > 0 && countShared(words, stemsOf(text)) === words.length ? values : [];
  }
  let rest = ` ${stemsOf(text).join(' ')} `;
  // "economy" is not named by "basic economy", nor the status "cancelled" by "can be cancelled".
  const named = new Set<string>();
  return values
    .toSorted((a, b) => String(b).length - String(a).length)
    .filter((value) => {
      const words = stemsOf(String(value).normalize('NFKC')).join(' ');
      if (words !== '' && words !== own[0] && rest.includes(` ${words} `)) {
        rest = rest.replaceAll(` ${words} `, ' ');
        named.add(words);
      }
      // Records may spell one value in several ways, such as "active" and "Active".
      return named.has(words);
    });
}

/** Reads plain wording in code, then goes by what the tool itself refuses, and then asks the model. */
export async function readCategory(clause: Clause, field: Field): Promise<Reading> {
  const { text, action, context } = clause;
  const named = namedValues(text, action, field);
  const isOnly = /\bonly\b/i.test(text);
  if (named.length < field.values.length && forbids(clause) !== isOnly && isPlain(clause, field))
    return { field, allows: (value) => named.includes(value) === isOnly };

  const worked = new Set(action.samples.filter(({ call }) => call.error === undefined).map(field.read));
  const refused = new Set(action.samples.map(field.read).filter((value) => !worked.has(value)));
  if (isOnly && refused.size > 0 && [...worked].every((value) => named.includes(value as Scalar)))
    return { field, allows: (value) => worked.has(value) || (named.includes(value) ? undefined : false) };
  if (forbids(clause) && named.every((value) => refused.has(value)))
    return { field, allows: (value) => !named.includes(value) };
  // A tool that takes one value alone leaves a rule nothing to choose between.
  if (refused.size > 0 && worked.size === 1) return undefined;
  if (!context.reader) return 'unread';

  const other = field.values.find((value) => !named.includes(value));
  const answers = new Map<Scalar | undefined, string | undefined>();
  for (const value of other === undefined ? named : [...named, other]) {
    const data = { ...quote(clause), Case: `The ${field.label} is ${spoken(String(value))}.` };
    const question = 'Going by this rule alone, may the agent take the action in this case?';
    answers.set(value, await context.reader.choose(data, question, ['allowed', 'forbidden', 'depends on more']));
  }
  if (![...answers.values()].includes('allowed')) return 'unread';
  return {
    field,
    allows(value) {
      const answer = answers.get(named.includes(value) ? value : other);
      return answer === 'allowed' || (answer === 'forbidden' && isAbsolute(clause) ? false : undefined);
    },
  };
}
