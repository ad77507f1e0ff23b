// Writes the JSON Schemas that editors use for completion, from the schemas that check the files.
import { mkdirSync, writeFileSync } from 'node:fs';
import { jsonSchemas } from './reference/json-schemas.mjs';

const folder = process.argv[2] ?? 'dist/schemas';
mkdirSync(folder, { recursive: true });
for (const [name, schema] of Object.entries((await jsonSchemas()).schemas)) {
  writeFileSync(`${folder}/${name}.json`, `${JSON.stringify(schema, null, 2)}\n`);
}
