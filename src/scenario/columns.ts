import { type Document, placedDocument } from '../config/document.ts';
import { dayInWords } from '../config/instant.ts';
import { foldName, type Place, type Placed, readScalar, TOO_DEEP } from '../config/place.ts';
import type { CsvTable, TableRow } from '../config/table.ts';
import { parseYaml } from '../config/yaml.ts';
import { InputError } from '../util/errors.ts';
import { MAX_DEPTH } from '../util/json.ts';
import { type ColumnKind, columnKind, rewriteProblem } from './rewritten-cells.ts';

// Columns by their folded, dotted names, without `input.persona`.
const TEXT = /^(?:id|persona|description|intent|instructions|opening(?:utterance)?|\w+\.\d+\.(?:utterance|when))$/;
const TEXTS = /^(?:expect|tags|allow|undecidedwrites|styleexamples|rules\.\d+\.say)$/;
const TEXT_ITEM = /^(?:expect|tags|allow|undecidedwrites|styleexamples|rules\.\d+\.say)\.\d+$/;
const STRUCTURE =
  /^(?:facts|context|state|earliergoal|variant|origin|input|(?:constraints|interruptions|rules|faults)(?:\.\d+)?)$/;

const LIST = /^\[.*\]$|^- .*\n\s*- /s;
const BRACKETED = /^\[.*\]$|^\{(?:.*:.*|\s*)\}$|^[\w.-]+: *[{[\n]/s;

/** Quotes keep a value as text, and so does the formula that exports write for that. */
const QUOTED = /^=?"([^"]*)"$/;
/** Columns that people keep for themselves. Any other unknown one may be a misspelt field, and is refused. */
const NOTES =
  /^(?:(?:remark|note|comment|memo|owner|author|reviewer|assignee|ticket|link)s?|status|priority|(?:last)?(?:created|updated|modified|reviewed)(?:at|on|by)?|bemerkung(?:en)?|kommentare?|notiz(?:en)?|remarques?|commentaires?|notas?|comentarios?|observaciones|備考|メモ|备注)$/;
/** Fields whose keys are the user's own names, in which letter case counts. */
const OWN_NAMES = /^(?:goal|earliergoal|context|state)\./;

type Branch = Map<string, Branch | Placed>;

/** Reads a table's rows as scenarios: a column named `goal.book_flight.to` or `constraints.0.id` fills that path. */
export function rowReader({ file, line, columns, rows }: CsvTable): (row: TableRow) => Document {
  const layout = columns.map((name, index) => {
    const steps = name.replace(/\[(\d+)\]/g, '.$1').split(/\s*\.\s*/);
    // `Facts.a` and `facts.b` belong together.
    const field = foldName(steps.join('.')).replace(/^input\.persona\./, '');
    const cells = rows.map((row) => row.cells[index] ?? '');
    const kind = columnKind(field, steps.findLast((step) => !/^\d+$/.test(step)) ?? '', cells);
    return { name, steps, field, kind };
  });
  const recased = layout.filter(({ steps, field }) => OWN_NAMES.test(field) && isRecased(steps));
  if (recased.length > 0) {
    throw new InputError(recased.map(({ name }) => ({ file, line, field: name, message: recasedMessage(name) })));
  }
  const spellings = new Map<string, string>();
  for (const { steps } of layout) {
    const [first = ''] = steps;
    steps[0] = spellings.get(foldName(first)) ?? first;
    spellings.set(foldName(first), steps[0]);
  }

  return ({ line, cells }) => {
    const root: Branch = new Map();
    for (const [index, { name, steps, field, kind }] of layout.entries()) {
      const cell = cells[index];
      if (!cell || name.startsWith('#') || NOTES.test(field)) continue;
      if (steps.length > MAX_DEPTH) throw new InputError({ file, line, message: TOO_DEEP });
      if (insert(root, steps, readCell(cell, field, kind, { file, line, name }))) continue;
      const message = 'Another column of this row sets the same field. Fill in either the whole or its parts.';
      throw new InputError({ file, line, field: name, message });
    }
    return { ...placedDocument(assemble(root, line, false), file), lineOf: () => line };
  };
}

/** Whether a header is styled as spreadsheets style them: all in capitals, or with only the first letter of each step a capital. */
function isRecased(steps: readonly string[]): boolean {
  const named = steps.filter((step) => step.toLowerCase() !== step.toUpperCase());
  return named.length > 1 && named.every((step) => /^\p{Lu}/u.test(step) && !/\p{Ll}\p{Lu}/u.test(step));
}

function recasedMessage(name: string): string {
  const kept = name.replace(/^[^.]+/, (first) => first.toLowerCase());
  return `This header is in capitals, but letter case counts in the names of tools, arguments and keys. Write them as your code does, such as ${name.toLowerCase()}, or ${kept} if they are in capitals there.`;
}

function readCell(
  cell: string,
  field: string,
  kind: ColumnKind,
  at: { file: string; line: number; name: string },
): Placed {
  const { file, line, name } = at;
  const isText = TEXT.test(field) || TEXT_ITEM.test(field) || (TEXTS.test(field) && !LIST.test(cell));
  if (isText) return { value: cell, place: { line } };
  const text = QUOTED.exec(cell)?.[1] ?? (kind.takesAnySpelling ? undefined : dayInWords(cell));
  if (text !== undefined) return { value: text, place: { line } };
  const message = rewriteProblem(cell, kind);
  if (message) throw new InputError({ file, line, field: name, message });
  if (!STRUCTURE.test(field) && !TEXTS.test(field) && !BRACKETED.test(cell)) return readScalar(cell, line);
  try {
    return parseYaml(cell, file, line)[0] ?? readScalar('', line);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.problems.map((problem) => ({ ...problem, line, field: name })));
  }
}

/** False if the path is taken. */
function insert(branch: Branch, [step = '', ...rest]: readonly string[], leaf: Placed): boolean {
  const existing = branch.get(step);
  if (existing && (rest.length === 0 || !(existing instanceof Map))) return false;
  const next = rest.length === 0 ? leaf : (existing ?? new Map());
  branch.set(step, next);
  return next instanceof Map ? insert(next, rest, leaf) : true;
}

/** Steps that are all small numbers make a list, in their order and without gaps. Longer ones are ids. */
function assemble(node: Branch | Placed, line: number, mayBeList: boolean = true): Placed {
  if (!(node instanceof Map)) return node;
  const entries = [...node].map(([key, child]) => ({ key, ...assemble(child, line) }));
  const isList = mayBeList && entries.every(({ key }) => /^(?:0|[1-9]\d?)$/.test(key));
  if (isList) entries.sort((a, b) => Number(a.key) - Number(b.key));
  const children = new Map<string, Place>(
    entries.map(({ key, place }, index) => [isList ? String(index) : key, place]),
  );
  const value = isList
    ? entries.map((entry) => entry.value)
    : Object.fromEntries(entries.map((entry) => [entry.key, entry.value]));
  return { value, place: { line, children } };
}
