import { relative } from 'node:path';
import { readDocument } from '../config/document.ts';
import { validate } from '../config/validate.ts';
import { InputError, type Problem } from '../util/errors.ts';
import { withVariables } from './environment.ts';
import { projectSchema, type Settings } from './schema.ts';

/** A project file alone, for commands that write the scenarios which `loadProject` would demand. */
export async function readSettings(file: string): Promise<Settings> {
  const problems: Problem[] = [];
  const document = withVariables(await readDocument(file, relative(process.cwd(), file)), problems);
  if (problems.length > 0) throw new InputError(problems);
  return validate(projectSchema, document);
}
