import { isDeepStrictEqual } from 'node:util';
import type { Checker } from 'sparring';
import type { Action } from './tasks.ts';
import type { Database } from './tools/database.ts';
import { writes } from './tools/retail.ts';

type Row = Record<string, unknown>;

const WRITES = new Map<string, { apply(database: Database, args: object): unknown }>(Object.entries(writes));

function perform(database: Database, action: Action): void {
  try {
    WRITES.get(action.name)?.apply(database, action.arguments);
  } catch {
    // Some tasks list an attempt that the shop must refuse. It leaves the database as it was.
  }
}

function differingFields(found: object = {}, wanted: object = {}): string[] {
  const [left, right]: [Row, Row] = JSON.parse(JSON.stringify([found, wanted]));
  return Object.keys({ ...left, ...right }).filter((field) => !isDeepStrictEqual(left[field], right[field]));
}

/** The database is as the task's reference actions would leave it, by whatever path the agent got there. */
export const same_database: Checker = ({ state, initialState, toolCalls, settings }) => {
  const actions: Action[] = settings.actions;
  // A checker may change what it is given; only the rows that it changes are copied.
  const [found, wanted]: [Database, Database] = [state, initialState];
  for (const action of actions) perform(wanted, action);

  // Only the rows that a write names can differ, so the rest of the database is never read.
  const calls = toolCalls.filter(({ ok }) => ok).map(({ name, args }) => ({ name, arguments: args }));
  const written = [...actions, ...calls].filter(({ name }) => WRITES.has(name)).map((call) => call.arguments);
  const rows = {
    orders: new Set<string>(written.flatMap((args) => args.order_id ?? [])),
    users: new Set<string>(
      written.flatMap((args) => [wanted.orders[args.order_id]?.user_id ?? [], args.user_id ?? []].flat()),
    ),
  };
  const differences = (['orders', 'users'] as const).flatMap((table) =>
    [...rows[table]].flatMap((id) => {
      const fields = differingFields(found[table][id], wanted[table][id]);
      return fields.length > 0 ? [`${id} differs in ${fields.join(', ')}`] : [];
    }),
  );
  return differences.length === 0 || { outcome: 'fail', reason: differences.join('; ') };
};
