import { InputError } from '../base/errors.ts';
import { type Document, placedDocument } from '../input/document.ts';
import { foldName, MOST_DEPTH, type Place, type Placed, TOO_DEEP } from '../input/place.ts';
import { scalarOf } from '../input/scalar.ts';
import type { Table, TableRow } from '../input/table.ts';
import { parseYaml } from '../input/yaml.ts';

// Columns by their folded, dotted names, without `input.persona`.
const TEXT = /^(?:id|persona|description|intent|instructions|opening(?:utterance)?|\w+\.\d+\.(?:utterance|when))$/;
const TEXTS = /^(?:expect|tags|allow|styleexamples|rules\.\d+\.say)$/;
const TEXT_ITEM = /^(?:expect|tags|allow|styleexamples|rules\.\d+\.say)\.\d+$/;
const STRUCTURE =
  /^(?:facts|context|state|earliergoal|variant|origin|input|(?:constraints|interruptions|rules)(?:\.\d+)?)$/;

const LIST = /^\[.*\]$|^- .*\n\s*- /s;
const BRACKETED = /^\[.*\]$|^\{(?:.*:.*|\s*)\}$|^[\w.-]+: *[{[\n]/s;

const QUOTED = /^"[^"]*"$/;

// What a spreadsheet makes of values when it saves them. In a goal, any of these would fail every conversation.
const DAMAGED = /^-?\d(?:[.,]\d+)?E[+-]\d+$|^#(?:N\/A|[A-Z/0]+[!?])$/;
const LOCAL_NUMBER = /^-?\d+,\d+$|^-?\d{1,3}(?:[,.\s']\d{3})+(?:,\d+|(?<=,\d{3})\.\d+)$/;
const LOCAL_DATE =
  /^\d\d?([./-])(?:\d\d?|[a-z]{3})\1\d{4}$|^\d\d?[ -][a-z]{3}[ -]\d\d(?:\d\d)?$|^\d{4}\/\d\d?\/\d\d?$/i;

type Branch = Map<string, Branch | Placed>;

/** Reads a table's rows as scenarios: a column named `goal.book_flight.to` or `constraints.0.id` fills that path. */
export function rowReader({ file, columns }: Table): (row: TableRow) => Document {
  const layout = columns.map((name) => {
    const steps = name.replace(/\[(\d+)\]/g, '.$1').split(/\s*\.\s*/);
    // `Facts.a` and `facts.b` belong together.
    const field = foldName(steps.join('.')).replace(/^input\.persona\./, '');
    return { name, steps, field };
  });
  const spellings = new Map<string, string>();
  for (const { steps } of layout) {
    const [first = ''] = steps;
    steps[0] = spellings.get(foldName(first)) ?? first;
    spellings.set(foldName(first), steps[0]);
  }

  return ({ line, cells }) => {
    const root: Branch = new Map();
    for (const [index, { name, steps, field }] of layout.entries()) {
      const cell = cells[index];
      if (!cell || name.startsWith('#')) continue;
      if (steps.length > MOST_DEPTH) throw new InputError({ file, line, message: TOO_DEEP });
      if (insert(root, steps, readCell(cell, field, { file, line, name }))) continue;
      const message = 'Another column of this row sets the same field. Fill in either the whole or its parts.';
      throw new InputError({ file, line, field: name, message });
    }
    return { ...placedDocument(assemble(root, line, false), file), lineOf: () => line };
  };
}

function readCell(cell: string, field: string, at: { file: string; line: number; name: string }): Placed {
  const { file, line, name } = at;
  const isText = TEXT.test(field) || TEXT_ITEM.test(field) || (TEXTS.test(field) && !LIST.test(cell));
  if (isText) return { value: cell, place: { line } };
  if (QUOTED.test(cell)) return { value: cell.slice(1, -1), place: { line } };
  const takesAnySpelling = field === 'now' || field.startsWith('facts.');
  if (DAMAGED.test(cell) || (!takesAnySpelling && (LOCAL_NUMBER.test(cell) || LOCAL_DATE.test(cell)))) {
    const message = `A spreadsheet may have rewritten ${cell}. Write numbers like 1250.5 and dates like 2026-05-06, or type "${cell}" with the quotes to keep it as text.`;
    throw new InputError({ file, line, field: name, message });
  }
  if (!STRUCTURE.test(field) && !TEXTS.test(field) && !BRACKETED.test(cell)) return scalarOf(cell, line);
  try {
    return parseYaml(cell, file, line)[0] ?? scalarOf('', line);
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
