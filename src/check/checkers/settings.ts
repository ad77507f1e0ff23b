import * as v from 'valibot';
import { isObject, type JsonObject } from '../../util/json.ts';
import { isScalar, numberOf, type Scalar } from '../scalar.ts';
import { isRegex } from '../text/pattern.ts';
import { fieldProblems, regexProblem } from '../value-problems.ts';
import { placeholderPaths } from './placeholders.ts';

export const text = v.pipe(v.string('Give text.'), v.trim(), v.nonEmpty('Give text that is not empty.'));

/** A cell of a spreadsheet holds its number as text. */
export const number = v.pipe(v.unknown(), v.transform(numberOf), v.number('Give a number.'));

export const value = v.custom<Scalar>((given) => isScalar(given) && given !== '', 'Give text or a number.');

/** Words, or a /regex/. */
export const pattern = v.pipe(
  text,
  v.check(
    (given) => !isRegex(given) || regexProblem(given) === undefined,
    ({ input }) => regexProblem(input) ?? '',
  ),
);

/** A pattern that may hold placeholders from `sources`. `example` shows some in a message. */
export function withPlaceholders(sources: readonly string[], example: string): v.GenericSchema<unknown, string> {
  return v.pipe(
    v.unknown(),
    v.transform((given) => {
      if (typeof given === 'number') return String(given);
      // Without quotes, YAML reads {result.reference} as a mapping.
      const [entry, other] = isObject(given) ? Object.entries(given) : [];
      return entry?.[1] === null && !other ? `{${entry[0]}}` : given;
    }),
    pattern,
    v.check(
      (given) => isRegex(given) || (given.match(/\{.*?\}/g) ?? []).length === placeholderPaths(given, sources).length,
      `A placeholder looks like ${example}.`,
    ),
  );
}

/** Values that a call must contain, as in a goal. */
export const fields = v.pipe(
  v.custom<JsonObject>(isObject, 'Give the values that the call contains, like { cabin: business }.'),
  v.rawCheck(({ dataset, addIssue }) => {
    for (const { path, message } of dataset.typed ? fieldProblems(dataset.value, []) : []) {
      addIssue({ message: `At ${path.join('.')}: ${message}` });
    }
  }),
);

export function oneOrMore<Item>(item: v.GenericSchema<unknown, Item>): v.GenericSchema<unknown, Item[]> {
  const many = v.pipe(v.array(item), v.nonEmpty('Give at least one.'));
  const one = v.pipe(
    item,
    v.transform((given) => [given]),
  );
  return v.lazy((given) => (Array.isArray(given) ? many : one));
}

export const consentWords = {
  agrees: v.optional(oneOrMore(pattern)),
  refuses: v.optional(oneOrMore(pattern)),
};
