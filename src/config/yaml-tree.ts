import type { Pair, ParsedNode, Scalar } from 'yaml';
import { InputError, type Problem } from '../util/errors.ts';
import { isObject, MAX_DEPTH } from '../util/json.ts';
import { yamlLibrary } from './libraries.ts';
import { type Place, type Placed, readScalar, TOO_DEEP } from './place.ts';
import { plainForm } from './text.ts';

const MAX_ALIASED_VALUES = 1_000_000;
const MAX_ALIASED_CHARACTERS = 32_000_000;
/** A table may have any number of cells, so a cell's limit is a multiple of its own length. */
const MAX_CELL_EXPANSION = 10;
export const NO_BREAK_SPACE = 'This line has a no-break space where YAML needs a plain one. Retype it.';
const QUOTE = 'Put the text in quotes.';

/** A value with the measures that the limits need, since an alias repeats it without being read again. */
interface Measured extends Placed {
  size: number;
  /** Of its keys and scalars. */
  characters: number;
  height: number;
}

/** Turns parsed YAML into values and their places. */
export class TreeReader {
  readonly problems: Problem[] = [];
  readonly #yaml = yamlLibrary();
  readonly #anchors = new Map<string, Measured>();
  readonly #file: string;
  readonly #lineOf: (offset: number) => number;
  readonly #cellLength: number | undefined;
  #aliasedValues = 0;
  #aliasedCharacters = 0;

  /** `cellLength` is given for the text of a table's cell. */
  constructor(file: string, lineOf: (offset: number) => number, cellLength?: number) {
    this.#cellLength = cellLength;
    this.#file = file;
    this.#lineOf = lineOf;
  }

  read(node: ParsedNode, depth: number): Measured {
    const line = this.#lineOf(node.range[0]);
    if (depth > MAX_DEPTH) this.#refuse(line, TOO_DEEP);
    if (this.#yaml.isAlias(node)) return this.#alias(node.source, line, depth);
    if (node.tag?.startsWith('!')) this.#report(line, `YAML reads "${node.tag}" as a tag. ${QUOTE}`);
    let result: Measured;
    if (this.#yaml.isScalar(node)) result = this.#scalar(node, line);
    else if (this.#yaml.isMap(node)) result = this.#map(node.items, line, depth);
    else result = this.#list(node.items, line, depth);
    if (node.anchor) this.#anchors.set(node.anchor, result);
    return result;
  }

  #scalar(node: Scalar.Parsed, line: number): Measured {
    const isPlain = node.type === 'PLAIN' && !node.tag?.endsWith(':str');
    if (isPlain && /^\d/.test(node.comment ?? '')) {
      const advice = `${QUOTE} If it is a comment, put a space after #.`;
      this.#report(line, `YAML drops "#${node.comment}" as a comment. ${advice}`);
    }
    const text = plainForm(node.source);
    const { value, place } = isPlain ? readScalar(text, line) : { value: text, place: { line } };
    return { value, place, size: 1, characters: text.length, height: 0 };
  }

  #list(nodes: ParsedNode[], line: number, depth: number): Measured {
    const items = nodes.map((node) => this.read(node, depth + 1));
    const children = new Map(items.map(({ place }, index) => [String(index), place]));
    return { value: items.map(({ value }) => value), place: { line, children }, ...measure(items) };
  }

  #map(pairs: Pair<ParsedNode, ParsedNode | null>[], line: number, depth: number): Measured {
    const entries = new Map<string, unknown>();
    const children = new Map<string, Place>();
    const written = new Set<string>();
    const items: Measured[] = [];
    let keyCharacters = 0;
    for (const { key, value: node } of pairs) {
      const keyLine = this.#lineOf(key.range[0]);
      if (!this.#yaml.isScalar(key)) this.#refuse(keyLine, `A key must be plain text. ${QUOTE}`);
      const name = plainForm(key.source);
      if (key.type === 'PLAIN' && name.includes(':\u00a0')) this.#refuse(keyLine, NO_BREAK_SPACE);
      if (!node) {
        this.#report(keyLine, `"${name}" has no value. Text that holds a comma or braces needs quotes here.`);
        continue;
      }
      const item = this.read(node, depth + 1);
      items.push(item);
      keyCharacters += name.length;
      if (name === '<<' && key.type === 'PLAIN') {
        this.#merge(item, entries, children);
        continue;
      }
      if (written.has(name)) {
        this.#report(keyLine, `"${name}" is already set on line ${children.get(name)?.line}. Keep one of them.`);
      }
      written.add(name);
      entries.set(name, item.value);
      children.set(name, { ...item.place, line: keyLine });
    }
    return { value: Object.fromEntries(entries), place: { line, children }, ...measure(items, keyCharacters) };
  }

  #merge({ value, place }: Placed, entries: Map<string, unknown>, children: Map<string, Place>): void {
    for (const [index, source] of [value].flat().entries()) {
      if (!isObject(source)) this.#refuse(place.line, '"<<" needs keys and values to merge, as in "<<: *base".');
      const places = Array.isArray(value) ? place.children?.get(String(index))?.children : place.children;
      for (const [name, child] of places ?? []) {
        if (entries.has(name)) continue;
        entries.set(name, source[name]);
        children.set(name, child);
      }
    }
  }

  #alias(name: string, line: number, depth: number): Measured {
    const target = this.#anchors.get(name);
    if (!target) this.#refuse(line, `YAML reads "*${name}" as an alias, but no "&${name}" ends before it. ${QUOTE}`);
    if (depth + target.height > MAX_DEPTH) this.#refuse(line, TOO_DEEP);
    this.#aliasedValues += target.size;
    if (this.#aliasedValues > MAX_ALIASED_VALUES) {
      this.#refuse(line, 'The aliases in this file repeat over a million values, which is the limit. Split it.');
    }
    this.#aliasedCharacters += target.characters;
    if (this.#aliasedCharacters > MAX_ALIASED_CHARACTERS) {
      const limit = MAX_ALIASED_CHARACTERS.toLocaleString('en');
      this.#refuse(
        line,
        `The aliases in this file repeat over ${limit} characters, which is the limit. Put what is shared in the tools' state, or split the file.`,
      );
    }
    if (this.#aliasedValues + this.#aliasedCharacters > MAX_CELL_EXPANSION * (this.#cellLength ?? Infinity)) {
      this.#refuse(
        line,
        `The aliases in this cell repeat over ${MAX_CELL_EXPANSION} times its length, which is the limit. Write the values out.`,
      );
    }
    return target;
  }

  #report(line: number, message: string): void {
    this.problems.push({ file: this.#file, line, message });
  }

  #refuse(line: number, message: string): never {
    this.#report(line, message);
    throw new InputError(this.problems);
  }
}

function measure(items: readonly Measured[], keyCharacters: number = 0): Omit<Measured, keyof Placed> {
  return {
    characters: items.reduce((sum, { characters }) => sum + characters, keyCharacters),
    size: items.reduce((sum, { size }) => sum + size, 1),
    height: items.reduce((most, { height }) => Math.max(most, height + 1), 0),
  };
}
