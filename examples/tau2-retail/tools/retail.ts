import type { Tools } from 'sparring';
import { addresses } from './addresses.ts';
import { deliveredOrders } from './delivered-orders.ts';
import { general } from './general.ts';
import { lookups } from './lookups.ts';
import { pendingOrders } from './pending-orders.ts';

/** The tools that change the database. Each changes at most one order and one user. */
export const writes = { ...addresses, ...pendingOrders, ...deliveredOrders };

export const retailTools = { ...lookups, ...writes, ...general } satisfies Tools;
