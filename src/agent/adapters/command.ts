import * as v from 'valibot';
import { text } from '../../config/fields.ts';
import { withoutKeys } from '../../redact/secrets.ts';
import { defineAdapter } from '../adapter.ts';
import { mcpEntry } from '../http/config.ts';
import { processEntries } from '../process/config.ts';

const settingsSchema = v.strictObject({ ...processEntries, mcp: mcpEntry });

export type CommandConfig = v.InferOutput<typeof settingsSchema>;

export const commandDefinition = defineAdapter({
  description: 'A program, in any language, that reads each turn as a line of JSON and answers with one.',
  schema: v.pipe(
    v.union([text, settingsSchema]),
    v.transform((given): CommandConfig => (typeof given === 'string' ? { run: given } : given)),
  ),
  capabilities: ({ mcp = false }) => ({ getsTools: mcp }),
  digest: (command) => ({ parts: [withoutKeys(command)] }),
  remote: (command) => ({ process: command, mcp: command.mcp }),
  load: async (command, context) => (await import('../process/command-agent.ts')).commandAdapter(command, context),
});
