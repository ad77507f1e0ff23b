import { toJsonSchema } from '@valibot/to-json-schema';
import { SETTINGS } from './descriptions.mjs';
import { importSource } from './source.mjs';

const SCHEMAS = {
  scenario: ['scenario/schema.ts', 'scenarioFileSchema'],
  project: ['project/schema.ts', 'projectSchema'],
  release: ['features/gate/release.ts', 'releaseSchema'],
  prompts: ['user/prompts.ts', 'promptsSchema'],
  manner: ['user/manner.ts', 'mannerSchema'],
};

/** The JSON Schema of each file that users write, and the keys of `SETTINGS` that describe nothing in them. */
export async function jsonSchemas() {
  const schemas = {};
  const unused = new Set(Object.keys(SETTINGS));
  for (const [name, [module, exported]] of Object.entries(SCHEMAS)) {
    const { [exported]: schema } = await importSource(module);
    // Checks that JSON Schema cannot express are left to the loader.
    const json = toJsonSchema(schema, { typeMode: 'input', errorMode: 'ignore' });
    for (const { path, mapping } of mappingsOf(json, [name])) {
      for (const [key, setting] of Object.entries(mapping.properties)) {
        const id = `${path.findLast((part) => part !== 'NAME')}.${key}`;
        if (setting.description) continue;
        setting.description = SETTINGS[id];
        unused.delete(id);
      }
    }
    schemas[name] = { title: `Sparring ${name} file`, ...json };
  }
  return { schemas, unused: [...unused] };
}

export const alternativesOf = (schema) => (schema.anyOf ?? schema.oneOf)?.flatMap(alternativesOf) ?? [schema];

/** Every mapping with named keys, outermost first. In a path, `NAME` stands for a key of the user's choice. */
export function* mappingsOf(schema, path) {
  for (const form of alternativesOf(schema)) {
    if (form.items) yield* mappingsOf(form.items, path);
    if (Object.keys(form.properties ?? {}).length > 0) yield { path, mapping: form };
    for (const [key, setting] of Object.entries(form.properties ?? {})) yield* mappingsOf(setting, [...path, key]);
    if (typeof form.additionalProperties === 'object') yield* mappingsOf(form.additionalProperties, [...path, 'NAME']);
  }
}
