// Writes the JSON Schemas that editors use for completion, from the schemas that check the files.
import { mkdirSync, writeFileSync } from 'node:fs';
import { toJsonSchema } from '@valibot/to-json-schema';
import { createJiti } from 'jiti';

const SCHEMAS = {
  scenario: ['scenario/schema.ts', 'scenarioFileSchema'],
  project: ['project/schema.ts', 'projectSchema'],
  release: ['features/gate/release.ts', 'releaseSchema'],
  prompts: ['user/prompts.ts', 'promptsSchema'],
};

const jiti = createJiti(import.meta.url);
const folder = process.argv[2] ?? 'dist/schemas';
mkdirSync(folder, { recursive: true });
for (const [name, [module, exported]] of Object.entries(SCHEMAS)) {
  const { [exported]: schema } = await jiti.import(`../src/${module}`);
  // Checks that JSON Schema cannot express are left to the loader.
  const json = toJsonSchema(schema, { typeMode: 'input', errorMode: 'ignore' });
  writeFileSync(`${folder}/${name}.json`, `${JSON.stringify({ title: `Sparring ${name} file`, ...json }, null, 2)}\n`);
}
