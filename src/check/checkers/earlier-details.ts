import * as v from 'valibot';
import { sentValues } from '../../record/part-text.ts';
import { isAgentCall, type RecordEvent, resolveContext, resolveFacts } from '../../record/record.ts';
import { readCalls } from '../calls.ts';
import { listFields } from '../fields.ts';
import type { History } from '../history.ts';
import { fitsName } from '../names.ts';
import { says } from '../text/says.ts';
import type { Detail } from '../text/statement.ts';
import type { ToolUse } from '../unknown-names.ts';
import { fieldOf, filled, nonEmptyText, oneOrMore, placeholderPaths, withPlaceholders } from './settings.ts';

// What the checks that compare visits share: the details of the first customer's earlier visits.

const OF_SCENARIO = ['facts', 'context'];
const OF_CALL = ['args', 'result'];
const SOURCES = [...OF_SCENARIO, ...OF_CALL];

export const detailEntries = {
  details: oneOrMore(withPlaceholders(SOURCES, '{facts.address} or {result.reference}')),
  from: v.optional(nonEmptyText),
};

interface DetailSettings {
  details: string[];
  /** The tool whose earlier calls fill {args.…} and {result.…}. */
  from?: string;
}

export interface EarlierDetail extends Detail {
  written: string;
}

export function hasSource({ details, from }: DetailSettings): boolean {
  return from !== undefined || details.every((given) => placeholderPaths(given, OF_CALL).length === 0);
}

export const NEEDS_SOURCE = '{args.…} and {result.…} need "from", the tool whose earlier call fills them.';

export function toolsOf({ from }: DetailSettings): ToolUse[] {
  return from === undefined ? [] : [{ tool: from, arguments: [] }];
}

export function scenarioPathsOf({ details }: DetailSettings): string[] {
  return details.flatMap((given) => placeholderPaths(given, OF_SCENARIO));
}

/** The details that came up in `earlier`, so that the agent could know them. It is told the context in any case. */
export function detailsIn(
  earlier: RecordEvent[],
  { details, from }: DetailSettings,
  history: History,
): EarlierDetail[] {
  const { input, rules } = history;
  const stated = { facts: resolveFacts(input.scenario, input), context: resolveContext(input.scenario, input) };
  const calls = readCalls(earlier, rules.undoes).filter(
    ({ name, error, undoneBy }) => from !== undefined && fitsName(from, name) && error === undefined && !undoneBy,
  );
  const known = [...earlier.map(textOf), valuesText(stated.context)].join('\n');
  return details.flatMap((written) => {
    const field = fieldOf(written, SOURCES);
    const holders = placeholderPaths(written, OF_CALL).length > 0 ? calls : [{}];
    const values = new Set(holders.flatMap((call) => filled(written, SOURCES, { ...stated, ...call })));
    return [...values].filter((value) => says(known, value, written)).map((value) => ({ written, value, field }));
  });
}

/** All of an event that the agent wrote or could read. */
export function textOf(event: RecordEvent): string {
  if (event.type === 'user' || event.type === 'agent') return `${event.text}\n${sentValues(event.parts ?? [])}`;
  return isAgentCall(event) ? valuesText([event.args, event.result ?? null]) : '';
}

export function valuesText(value: unknown): string {
  return listFields(value)
    .map((field) => field.value)
    .join('\n');
}
