import { listFields } from '../../check/fields.ts';
import type { Scalar } from '../../check/scalar.ts';
import { spoken } from '../../scenario/describe.ts';
import { shuffled } from '../../stats/random.ts';
import type { Context } from './context.ts';
import { type Draft, toDraft } from './draft.ts';
import { IN_CENTS } from './fields.ts';
import { identify } from './identity.ts';
import { objectsIn, type Row } from './records.ts';
import type { ToolSpec } from './sources.ts';
import { onlyIfFixture } from './trial.ts';
import { countShared, isIdName, isMoneyName, stemsOf } from './words.ts';

const TRIED_ROWS = 30;
const CENTS_SUFFIX = / (?:in )?(?:cents|pence)$/;
const KEEPS_BACK = /\b(?:reveal|disclos|share|tell|show|expos|confidential|internal|secret|private)/i;

/** For each lookup of a record, and each amount or code in it: customers who ask for that. The agent has to state it. */
export async function draftQuestions(context: Context): Promise<Draft[][]> {
  const groups = new Map<string, Draft[]>();
  for (const tool of context.tools) {
    const [[argument] = [], more] = tool.required;
    const table = argument && tool.readOnly && !more ? context.records.tableFor(argument) : undefined;
    if (!argument || !table || table === context.records.customers) continue;
    for (const row of shuffled(table.rows, context.randomFor(tool.name)).slice(0, TRIED_ROWS)) {
      for (const [field, draft] of await draftFor(tool, argument, row, context)) {
        groups.set(field, [...(groups.get(field) ?? []), draft]);
      }
    }
  }
  return [...groups.values()];
}

/** The figure that an agent would say. Undefined where the name leaves its unit in doubt, as `price_micros` does. */
function toStatedAmount(name: string, value: Scalar, mayBeInCents: boolean): number | undefined {
  if (typeof value !== 'number') return undefined;
  const words = spoken(name);
  if (CENTS_SUFFIX.test(words)) return value / 100;
  const last = words.replace(/ (?:due|paid|owed|usd|eur|gbp)$/, '').replace(/.* /, '');
  return isMoneyName(last) && !IN_CENTS.test(words) && !(mayBeInCents && Number.isInteger(value)) ? value : undefined;
}

async function draftFor(tool: ToolSpec, argument: string, row: Row, context: Context): Promise<[string, Draft][]> {
  const owner = context.records.ownerOf(row);
  const identity = owner ? await identify(owner, [], context) : { facts: {} };
  const call = await context.startTrial().call(onlyIfFixture(tool), { [argument]: row.id });
  if (!identity || call.error || (context.records.customers && !owner)) return [];
  const shown = call.source === 'fixture' ? call.result : row.value;
  const fields = listFields(shown);
  const keptBack = context.rules.filter(({ text }) => KEEPS_BACK.test(text)).flatMap(({ text }) => stemsOf(text));
  const mayBeInCents = [tool.description, ...context.rules.map(({ text }) => text)].some((text) => IN_CENTS.test(text));
  return fields.flatMap(({ name, value: held }): [string, Draft][] => {
    // Words could be paraphrased, and a value that the customer knows or one of several is no clear answer.
    const isCode = isIdName(name) && /tracking|confirmation/i.test(name);
    const value = isMoneyName(name) ? toStatedAmount(name, held, mayBeInCents) : isCode ? held : undefined;
    const isOnly = fields.filter((other) => other.name === name).length === 1;
    if (value === undefined || !isOnly || value === row.id || countShared(stemsOf(name), keptBack) > 0) return [];
    const holder = [...objectsIn(shown)].find(({ object }) => name in object)?.name ?? '';
    const label = spoken(name).replace(CENTS_SUFFIX, '');
    const what = isMoneyName(name) && holder ? `${stemsOf(holder)[0]} ${label}` : label;
    const question = `the ${what} of my ${row.table.noun}`;
    const right = { lookups: [identity.call ?? [], call].flat(), writes: [], answer: `The ${what} is ${value}.` };
    const draft = toDraft(
      {
        kind: 'question',
        about: tool.name,
        rules: [],
        requests: [{ tool: tool.name, args: call.args, isRefused: false }],
        right,
      },
      {
        goal: { checker: { name: 'must_state', details: value } },
        facts: { ...identity.facts, [argument]: row.id },
        opening_utterance: `Can you tell me ${question}?`,
        intent: `I want to know ${question}.`,
      },
      context,
    );
    return [[`${tool.name} ${name}`, draft]];
  });
}
