import { stringifySafely } from '../redact/secrets.ts';
import { isObject, type Json } from '../util/json.ts';

/** Data whose keys users wrote, or that mirrors a stored file. `--json` keeps its spelling. */
export class Verbatim<Value> {
  readonly #value: Value;

  constructor(value: Value) {
    this.#value = value;
  }

  toJSON(): Value {
    return this.#value;
  }
}

type SnakeCase<Key> = Key extends `${infer First}${infer Rest}`
  ? `${First extends Lowercase<First> ? First : `_${Lowercase<First>}`}${SnakeCase<Rest>}`
  : Key;

/** What `--json` prints for a result, such as `JsonOutput<Comparison>`. */
export type JsonOutput<Result> = [Json] extends [Result]
  ? Result
  : Result extends Verbatim<infer Value>
    ? Value
    : Result extends readonly unknown[]
      ? { [Index in keyof Result]: JsonOutput<Result[Index]> }
      : Result extends object
        ? { [Key in keyof Result as SnakeCase<Key>]: JsonOutput<Result[Key]> }
        : Result;

/** The fields, at any depth, whose type allows any key and which are not `Verbatim`. */
type OpenFields<Value, Field = never> = [Json] extends [Value]
  ? Field
  : Value extends readonly (infer Item)[]
    ? OpenFields<Item, Field>
    : Value extends Verbatim<unknown> | string | number | boolean | null | undefined
      ? never
      : string extends keyof Value
        ? Field
        : { [Key in keyof Value]-?: OpenFields<Value[Key], Key> }[keyof Value];

/** Fails to compile, naming the fields, where a report would have users' own keys respelt. */
export type Printable<Report> = [OpenFields<Report>] extends [never] ? unknown : { needsVerbatim: OpenFields<Report> };

/** A report as `--json` prints it. */
export function toJsonText<Report extends object>(report: Report & Printable<Report>): string {
  return stringifySafely(snakeCased(report), 2);
}

function snakeCased(value: unknown): unknown {
  if (value instanceof Verbatim) return value.toJSON();
  if (Array.isArray(value)) return value.map(snakeCased);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
      snakeCased(item),
    ]),
  );
}
