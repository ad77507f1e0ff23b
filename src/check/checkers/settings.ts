import * as v from 'valibot';
import { isObject, type JsonObject } from '../../util/json.ts';
import { lastKey, valuesAt } from '../fields.ts';
import { isScalar, numberOf, type Scalar } from '../scalar.ts';
import { isRegex } from '../text/pattern.ts';
import { fieldProblems, regexProblem } from '../value-problems.ts';

export const nonEmptyText = v.pipe(v.string('Give text.'), v.trim(), v.nonEmpty('Give text that is not empty.'));

/** A cell of a spreadsheet holds its number as text. */
export const number = v.pipe(v.unknown(), v.transform(numberOf), v.number('Give a number.'));

export const value = v.custom<Scalar>((given) => isScalar(given) && given !== '', 'Give text or a number.');

/** Words, or a /regex/. */
export const pattern = v.pipe(
  nonEmptyText,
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

const PLACEHOLDER = /\{([^{}]+)\}/g;

/** The paths of the placeholders that begin with one of `sources`. In a /regex/, braces are not placeholders. */
export function placeholderPaths(text: string, sources: readonly string[]): string[] {
  const paths = isRegex(text) ? [] : [...text.matchAll(PLACEHOLDER)].map(([, path = '']) => path);
  return paths.filter((path) => sources.includes(path.replace(/\..*/s, '')));
}

/** What a text stands for. A placeholder that holds a list gives one value for each item, and an empty one none. */
export function filled(text: string, sources: readonly string[], holder: object): Scalar[] {
  const [path] = placeholderPaths(text, sources);
  if (path === undefined) return [text];
  const written = `{${path}}`;
  const values = valuesAt(holder, path).filter((value) => value !== '');
  if (text === written) return values;
  const start = text.indexOf(written);
  const tails = filled(text.slice(start + written.length), sources, holder);
  return values.flatMap((value) => tails.map((tail) => `${text.slice(0, start)}${value}${tail}`));
}

/** The last key of a setting that is one placeholder and nothing else. */
export function fieldOf(given: string, sources: string[]): string | undefined {
  const [path] = placeholderPaths(given, sources);
  return path?.includes('.') && given === `{${path}}` ? lastKey(path) : undefined;
}
