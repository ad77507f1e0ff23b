import type { CST, ErrorCode, YAMLError } from 'yaml';
import { InputError } from '../util/errors.ts';
import { MAX_DEPTH } from '../util/json.ts';
import { yamlLibrary } from './libraries.ts';
import { type Placed, TOO_DEEP } from './place.ts';
import { NO_BREAK_SPACE, TreeReader } from './yaml-tree.ts';

const EXPLANATIONS: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'YAML cannot be indented with tabs. Use spaces.',
  BLOCK_AS_IMPLICIT_KEY: 'Text that holds ": " needs quotes, and keys that belong together need the same indentation.',
  BAD_DQ_ESCAPE: 'A backslash in double quotes starts an escape. Use single quotes.',
};

const BATCH = 20;
/** The parser may still add to the last item, and a comment to the one before it. */
const UNFINISHED_ITEMS = 2;

/** Every document of a YAML text that is not empty. `cellLine` is given for a table's cell, and is its line. */
export function parseYaml(text: string, file: string, cellLine?: number): Placed[] {
  const { Composer, Lexer, LineCounter, Parser } = yamlLibrary();
  const lines = new LineCounter();
  lines.addNewLine(0);
  const lineOf = (offset: number): number => lines.linePos(offset).line + (cellLine ?? 1) - 1;

  const reader = new TreeReader(file, lineOf, cellLine === undefined ? undefined : text.length);
  let hasSyntaxError = false;

  function* readDocuments(tokens: Iterable<CST.Token>): Generator<Placed> {
    // The library's own test for duplicate keys is quadratic, and its scalars lose leading zeros.
    for (const { contents, errors } of new Composer({ schema: 'failsafe', uniqueKeys: false }).compose(tokens, true)) {
      // Later syntax errors mostly follow from the first.
      const [error] = errors;
      hasSyntaxError ||= error !== undefined;
      if (error) reader.problems.push({ file, line: lineOf(error.pos[0]), message: explain(error, text) });
      else if (contents) yield reader.read(contents, 0);
    }
  }

  const batches: Placed[] = [];
  function* tokens(): Generator<CST.Token> {
    const parser = new Parser(lines.addNewLine);
    let isFirstDocument = true;
    for (const lexeme of new Lexer().lex(text)) {
      for (const token of parser.next(lexeme)) {
        isFirstDocument &&= token.type !== 'document' && token.type !== 'directive';
        yield token;
      }
      // The library recurses, and running out of stack inside it can abort the process.
      if (parser.stack.length > 2 * MAX_DEPTH)
        throw new InputError({ file, line: lineOf(parser.offset), message: TOO_DEEP });
      const batch = isFirstDocument && takeBatch(parser.stack);
      if (!batch) continue;
      batches.push(...readDocuments([batch]));
      if (hasSyntaxError) throw new InputError(reader.problems);
    }
    yield* parser.end();
  }

  const values = [...readDocuments(tokens())];
  if (reader.problems.length > 0) throw new InputError(reader.problems);
  if (batches.length > 0) values.unshift(joinLists([...batches, ...values.splice(0, 1)]));
  return values.filter(({ value }) => value !== null);
}

/** Takes finished items out of a long top-level list, whose syntax tree would be a hundred times the size of its text. */
function takeBatch([document, list]: readonly CST.Token[]): CST.Document | undefined {
  if (list?.type !== 'block-seq' || list.items.length <= BATCH + UNFINISHED_ITEMS) return undefined;
  // An anchor names the whole list.
  if (document?.type !== 'document' || document.start.some(({ type }) => type === 'anchor')) return undefined;
  const value = { ...list, items: list.items.splice(0, BATCH) };
  // An error in a list's first item is reported at the list's start.
  list.offset = (list.items[0]?.start[0] ?? list.items[0]?.value ?? list).offset;
  return { type: 'document', offset: value.offset, start: [], value };
}

function joinLists(lists: readonly Placed[]): Placed {
  const places = lists.flatMap(({ place }) => [...(place.children?.values() ?? [])]);
  const children = new Map(places.map((place, index) => [String(index), place]));
  return { value: lists.flatMap(({ value }) => value), place: { line: lists[0]?.place.line ?? 1, children } };
}

function explain({ code, message, pos }: YAMLError, text: string): string {
  const line = text.slice(text.lastIndexOf('\n', pos[0]) + 1).split('\n', 1)[0] ?? '';
  if (/(?:^|:) *\u00a0/.test(line)) return NO_BREAK_SPACE;
  if (line.startsWith('```')) return 'This is a Markdown fence. Remove it.';
  return EXPLANATIONS[code] ?? `This is not valid YAML: ${message}. Check the quotes and the indentation.`;
}
