import * as v from 'valibot';
import { InputError, type Problem } from '../util/errors.ts';
import { coerce, type Walk } from './coerce.ts';
import { type Document, problemAt } from './document.ts';
import { formatPath, type Path } from './place.ts';
import type { SchemaShape } from './shape.ts';
import { shown } from './shape.ts';

const BOUNDS: Record<string, string> = {
  min_value: 'at least',
  max_value: 'at most',
  gt_value: 'above',
  lt_value: 'below',
};
const CONFIG = { message: plainMessage, abortPipeEarly: true };

/** The document's value as the schema's output. Throws one `InputError` with every problem. */
export function validate<Schema extends v.GenericSchema>(schema: Schema, document: Document): v.InferOutput<Schema> {
  const { output, problems } = examine(schema, document);
  if (problems.length > 0) throw new InputError(problems);
  return output;
}

/** Like `validate`, but returns the problems. There is an output too if all that was wrong could be left out. */
export function examine<Schema extends v.GenericSchema>(
  schema: Schema,
  document: Document,
): { output?: v.InferOutput<Schema>; problems: Problem[] } {
  let isClean = true;
  const report = (): void => {
    isClean = false;
  };
  const result = v.safeParse(schema, coerce(schema, document.value, { document, path: [], report }), CONFIG);
  const problems = isClean && result.success ? [] : explain(schema, document, result.issues ?? []);
  return { output: result.success ? result.output : undefined, problems };
}

/** A second, slower pass, which gives one problem for each field and looks inside unions. */
function explain(schema: SchemaShape, document: Document, issues: readonly v.BaseIssue<unknown>[]): Problem[] {
  const problems: Problem[] = [];
  const wrong = new Set<string | undefined>();
  const containsWrong = new Set<string | undefined>();
  const report = (path: Path, message: string): void => {
    problems.push(problemAt(document, path, message));
    wrong.add(formatPath(path));
    for (const field of fieldsAlong(path)) containsWrong.add(field);
  };
  const reportIssues = (base: Path, found: readonly v.BaseIssue<unknown>[]): void => {
    for (const issue of found) {
      const path = [...base, ...(issue.path ?? []).map(({ key }) => (typeof key === 'number' ? key : String(key)))];
      if (fieldsAlong(path).some((field) => wrong.has(field))) continue;
      // `coerce` has already reported missing keys and what is wrong inside a union, in better words.
      const isMissingKey = issue.kind === 'schema' && issue.path?.at(-1)?.origin === 'key' && issue.input === undefined;
      if (isMissingKey && containsWrong.has(formatPath(path.slice(0, -1)))) continue;
      if (issue.type === 'union' && containsWrong.has(formatPath(path))) continue;
      report(path, issue.message);
    }
  };
  const walk: Walk = {
    document,
    path: [],
    report,
    chose: (option, value) => reportIssues(walk.path, v.safeParse(option, value, CONFIG).issues ?? []),
  };
  coerce(schema, document.value, walk);
  reportIssues([], issues);
  return problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
}

/** The fields from the root down to a path. */
function fieldsAlong(path: Path): (string | undefined)[] {
  return Array.from({ length: path.length + 1 }, (_, length) => formatPath(path.slice(0, length)));
}

/** The message for a valibot issue whose schema brings none of its own. */
function plainMessage(issue: v.BaseIssue<unknown>): string {
  const { type, requirement, input } = issue;
  const unit = typeof input === 'string' ? 'characters' : 'items';
  if (type in BOUNDS) return `This must be ${BOUNDS[type]} ${requirement}, not ${shown(input)}.`;
  switch (type) {
    case 'integer':
    case 'safe_integer':
      return `This must be a whole number, not ${shown(input)}.`;
    case 'non_empty':
    case 'min_length':
    case 'min_entries':
      return Number(requirement) > 1 ? `This needs at least ${requirement} ${unit}.` : 'This is empty. Fill it in.';
    case 'max_length':
      return `This can have at most ${requirement} ${unit}.`;
    case 'url':
      return `This must be a URL that starts with http:// or https://, not ${shown(input)}.`;
    default:
      return issue.message;
  }
}
