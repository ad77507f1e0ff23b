import { readRetailFile } from './data.ts';
import type { Database } from './tools/database.ts';
import { retailTools } from './tools/retail.ts';

/** Read once. Conversations share it, and each holds only the rows that it changed. */
export const state: Database = JSON.parse(readRetailFile('db.json'));

export default retailTools;
