import { existsSync } from 'node:fs';
import { resolve } from 'node:path';

const HELP = 'docs/contributing.md says where the data comes from.';

/** A path inside the folder of public data that `PUBLIC_DATA` names. */
export function publicData(path) {
  const folder = process.env.PUBLIC_DATA;
  if (!folder) throw new Error(`Set PUBLIC_DATA to the folder that holds the public data. ${HELP}`);
  const location = resolve(folder, path);
  if (!existsSync(location)) throw new Error(`${location} does not exist. ${HELP}`);
  return location;
}

/** Stops the suite with one message, not one for each test, when the whole folder is missing. */
export function setup() {
  publicData('.');
}
