import * as v from 'valibot';
import { count } from '../config/fields.ts';
import { readText } from '../config/text.ts';
import { ROLES } from '../record/usage.ts';
import { stringifySafely } from '../redact/secrets.ts';
import { InputError } from '../util/errors.ts';
import { checkFormat, type Format, parseStored, replaceFile } from '../util/files.ts';
import { isObject } from '../util/json.ts';
import { checkOutputFile } from '../util/output-file.ts';
import { instrumentSchema, sourcesSchema } from './sources.ts';

export const wholeCount = v.pipe(v.number(), v.integer(), v.minValue(0));

/** What was measured, and with what. Baselines and noise floors start with these. */
export const measuredEntries = {
  suite_digest: v.string(),
  replicates: count,
  system: v.object({ name: v.string(), digest: v.string() }),
  instrument: instrumentSchema,
  sources: sourcesSchema,
  reported_models: v.optional(
    v.record(
      v.picklist(ROLES),
      v.array(v.object({ model: v.optional(v.string()), fingerprint: v.optional(v.string()) })),
    ),
  ),
};

/** Reads a file of ours that lives in git, where merges and editors can damage it. */
export function readCommitted<Schema extends v.GenericSchema>(
  file: string,
  format: Format,
  schema: Schema,
): v.InferOutput<Schema> {
  const value = parseStored(readText(file, file), file);
  checkFormat(value, format, file);
  const parsed = v.safeParse(schema, value, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const message = `${issue.message}. Restore the file from git, or make it again.`;
  throw new InputError({ file, field: v.getDotPath(issue) ?? undefined, message });
}

/** A file of this format may be replaced even after a merge has damaged it, but no other file may. */
export function checkCommittedFile(file: string, { format }: Format): void {
  const start = new RegExp(`^(<{7}.*)?\\s*\\{\\s*(<{7}.*\\s*)?"format":\\s*"${format}"`);
  checkOutputFile(file, { name: `a ${format.replace('sparring-', '')} file`, start });
}

/** Each item of a list has a line of its own, so that a diff shows what changed and no more. */
export function writeCommitted(file: string, format: Format, content: object): void {
  checkCommittedFile(file, format);
  replaceFile(file, `${formatJson({ ...format, ...content }, '')}\n`);
}

function formatJson(value: unknown, indent: string): string {
  const inner = `${indent}  `;
  const block = (items: string[]): string => `\n${items.map((item) => inner + item).join(',\n')}\n${indent}`;
  if (Array.isArray(value) && value.some(isObject)) return `[${block(value.map((item) => stringifySafely(item)))}]`;
  if (!isObject(value)) return stringifySafely(value);
  const fields = Object.entries(value).filter(([, item]) => item !== undefined);
  return `{${block(fields.map(([key, item]) => `${JSON.stringify(key)}: ${formatJson(item, inner)}`))}}`;
}

/** Names that users chose, made safe as the name of a file. */
export function fileNameOf(...names: string[]): string {
  return `${names.map((name) => name.replace(/[^\p{L}\p{N}_-]+/gu, '-')).join('.')}.json`;
}
