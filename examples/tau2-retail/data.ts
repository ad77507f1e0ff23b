import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The text of one of the retail domain's files. They are tau2-bench's, so they are not kept here. */
export function readRetailFile(name: string): string {
  const folder = process.env.TAU2_DATA;
  const advice = "Set TAU2_DATA to tau2-bench's folder data/tau2/domains.";
  if (!folder) throw new Error(`TAU2_DATA is not set. ${advice}`);
  const path = join(folder, 'retail', name);
  if (!existsSync(path)) throw new Error(`${path} does not exist. ${advice}`);
  return readFileSync(path, 'utf8');
}
