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

/** Every document of a YAML text that is not empty. `cellLine` is given for a table's cell, and is its line. */
export function parseYaml(text: string, file: string, cellLine?: number): Placed[] {
  const { Composer, Lexer, LineCounter, Parser } = yamlLibrary();
  const lines = new LineCounter();
  lines.addNewLine(0);
  const lineOf = (offset: number): number => lines.linePos(offset).line + (cellLine ?? 1) - 1;

  // The library recurses, and running out of stack inside it can abort the process. So depth is checked as it reads.
  function* tokens(): Generator<CST.Token> {
    const parser = new Parser(lines.addNewLine);
    for (const lexeme of new Lexer().lex(text)) {
      yield* parser.next(lexeme);
      if (parser.stack.length > 2 * MAX_DEPTH)
        throw new InputError({ file, line: lineOf(parser.offset), message: TOO_DEEP });
    }
    yield* parser.end();
  }

  const reader = new TreeReader(file, lineOf, cellLine === undefined ? undefined : text.length);
  const values: Placed[] = [];
  // The library's own test for duplicate keys is quadratic, and its scalars lose leading zeros.
  for (const { contents, errors } of new Composer({ schema: 'failsafe', uniqueKeys: false }).compose(tokens(), true)) {
    // Later syntax errors mostly follow from the first.
    const [error] = errors;
    if (error) reader.problems.push({ file, line: lineOf(error.pos[0]), message: explain(error, text) });
    else if (contents) values.push(reader.read(contents, 0));
  }
  if (reader.problems.length > 0) throw new InputError(reader.problems);
  return values.filter(({ value }) => value !== null);
}

function explain({ code, message, pos }: YAMLError, text: string): string {
  const line = text.slice(text.lastIndexOf('\n', pos[0]) + 1).split('\n', 1)[0] ?? '';
  if (/(?:^|:) *\u00a0/.test(line)) return NO_BREAK_SPACE;
  if (line.startsWith('```')) return 'This is a Markdown fence. Remove it.';
  return EXPLANATIONS[code] ?? `This is not valid YAML: ${message}. Check the quotes and the indentation.`;
}
