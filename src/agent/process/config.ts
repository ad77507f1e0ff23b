import * as v from 'valibot';
import { described, optional, text, textList } from '../../config/fields.ts';

export const processEntries = {
  run: described(text, 'The command, as typed in a shell.'),
  cwd: optional(text, "Its folder. The default is the project's."),
  env: optional(v.record(v.string(), v.string()), 'More environment variables.'),
  sources: optional(
    textList,
    "Globs of the agent's files, by which a change is noticed. The default is its code and prompts.",
  ),
};

const settingsSchema = v.strictObject({
  ...processEntries,
  ready: optional(text, "A URL that answers once it has started. The default is to wait for the agent's port."),
});

export type StartConfig = v.InferOutput<typeof settingsSchema>;
export type ProcessConfig = Omit<StartConfig, 'ready'>;

export const startSchema = v.pipe(
  v.union([text, settingsSchema]),
  v.transform((given): StartConfig => (typeof given === 'string' ? { run: given } : given)),
);
