import { InputError, messageOf, type Problem } from '../util/errors.ts';
import { parseJson } from './json.ts';
import { formatPath, type Path, type Place, type Placed, placeAt } from './place.ts';
import { MEBIBYTE, readText } from './text.ts';
import { parseYaml } from './yaml.ts';

const MAX_YAML_BYTES = 16 * MEBIBYTE;
/** Lines in JSON come from the YAML parser, which is too slow for a larger file. */
const MAX_LOCATED_JSON = 4 * MEBIBYTE;

/** A value that a user wrote, and where. */
export interface Document {
  file: string;
  value: unknown;
  /** The line of a path, or of the nearest parent that exists. */
  lineOf(path: Path): number | undefined;
  /** How a number or boolean was typed, where the format does not settle that it is one. */
  spellingOf?(path: Path): string | undefined;
}

/** Reads a YAML or JSON file. An empty one has the value null. Messages call the file `name`. */
export async function readDocument(file: string, name: string = file): Promise<Document> {
  const [first = { file: name, value: null, lineOf: () => undefined }, second] = readDocuments(file, name);
  if (!second) return first;
  const message = 'A second YAML document starts here, but this file holds only one. Remove the "---".';
  throw new InputError(problemAt(second, [], message));
}

/** The documents of a YAML or JSON file that are not empty. */
export function readDocuments(file: string, name: string = file): Document[] {
  if (!/\.json$/i.test(file)) {
    return parseYaml(readText(file, name, MAX_YAML_BYTES), name).map((placed) => placedDocument(placed, name));
  }
  const text = readText(file, name);
  return text.trim() ? [jsonDocument(text, name)] : [];
}

export function placedDocument({ value, place }: Placed, file: string): Document {
  return {
    file,
    value,
    lineOf: (path) => placeAt(place, path).line,
    spellingOf: (path) => placeAt(place, path).spelling,
  };
}

/** A value from a module or a caller, as it would be read from a JSON file. */
export function valueDocument(value: unknown, file: string): Document {
  let text: string;
  try {
    text = JSON.stringify(value, keepAsData) ?? 'null';
  } catch (error) {
    throw new InputError({ file, message: `Only JSON data can be used here. ${messageOf(error)}` }, { cause: error });
  }
  return { file, value: parseJson(text, file), lineOf: () => undefined };
}

/** One item of a document that is a list. */
export function itemOf(document: Document, index: number, value: unknown): Document {
  return {
    file: document.file,
    value,
    lineOf: (path) => document.lineOf([index, ...path]),
    spellingOf: (path) => document.spellingOf?.([index, ...path]),
  };
}

export function problemAt(document: Document, path: Path, message: string): Problem {
  return { file: document.file, line: document.lineOf(path), field: formatPath(path), message };
}

function jsonDocument(text: string, file: string): Document {
  let places: Place[] | undefined;
  const lineOf = (path: Path): number | undefined => {
    places ??=
      text.length > MAX_LOCATED_JSON ? [] : parseYaml(text.replaceAll('\t', ' '), file).map(({ place }) => place);
    return places[0] && placeAt(places[0], path).line;
  };
  return { file, value: parseJson(text, file), lineOf };
}

/** Refuses what `JSON.stringify` would drop or change silently. */
function keepAsData(key: string, value: unknown): unknown {
  if (value instanceof RegExp) return value.source;
  if (typeof value === 'number' && !Number.isFinite(value)) throw new Error(`"${key}" is ${value}.`);
  if (typeof value === 'function' || value instanceof Map || value instanceof Set || value instanceof Promise) {
    throw new Error(`"${key}" is a ${value.constructor.name}.`);
  }
  return value;
}
