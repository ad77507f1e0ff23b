import * as v from 'valibot';
import { optional, text } from '../config/fields.ts';
import type { SchemaShape } from '../config/shape.ts';
import { InputError } from '../util/errors.ts';
import { isObject, mergeDeeply } from '../util/json.ts';
import { ADAPTERS, adaptersOf, launchEntries, type SystemConfig, systemEntries } from './config.ts';

type Settings = Omit<SystemConfig, 'name'>;
type Block = Record<string, unknown>;

/** The settings of which a version may give only a part, each with the field that plain text stands for. */
const BLOCKS = {
  model: 'model',
  http: 'url',
  a2a: 'url',
  ag_ui: 'url',
  websocket: 'url',
  command: 'run',
  start: 'run',
} as const;
type BlockName = keyof typeof BLOCKS;
const BLOCK_NAMES = Object.keys(BLOCKS) as BlockName[];

/** What belongs to one server, so that a key is never sent to another. */
const OF_ONE_SERVER = ['base_url', 'api_key_env', 'headers'];
const OF_ONE_PROVIDER = [...OF_ONE_SERVER, 'module', 'extra_body'];
const PROMPTS = ['system_prompt', 'system_prompt_file'];

function inPart(name: BlockName): v.OptionalSchema<v.GenericSchema<unknown, string | Block>, undefined> {
  const whole: SchemaShape = systemEntries[name].wrapped;
  const forms = (whole.options ?? [whole]) as SchemaShape[];
  const entries = forms.find((form) => form.entries)?.entries;
  const part = v.partial(v.strictObject(entries as v.ObjectEntries));
  return optional(v.union([text, part]), `The ${BLOCKS[name]}, or the settings that differ from system.${name}.`);
}

const partEntries = Object.fromEntries(BLOCK_NAMES.map((name) => [name, inPart(name)]));

export const versionSchema = v.strictObject({
  ...systemEntries,
  ...(partEntries as Record<BlockName, ReturnType<typeof inPart>>),
});

/**
 * A version's whole settings. A block that is complete by itself replaces the main system's, and any other is merged
 * into it. Throws if the result is not complete either.
 */
export function resolveVersion(main: Settings, version: v.InferOutput<typeof versionSchema>): Settings {
  const inherited: Block = { ...main };
  const declared: Block = { ...version };
  const adapters = adaptersOf(declared);
  if (adapters.length > 0) for (const key of ADAPTERS) inherited[key] = undefined;
  if (adapters.some((key) => main[key] === undefined))
    for (const key of Object.keys(launchEntries)) delete inherited[key];
  for (const name of BLOCK_NAMES) {
    const given = version[name];
    if (given === undefined) continue;
    const own = typeof given === 'string' ? { [BLOCKS[name]]: given } : given;
    const base = (name === 'start' ? inherited : main)[name];
    const isMerged = isObject(base) && !isComplete(name, own);
    const block = isMerged ? mergeDeeply(name === 'model' ? inheritedByModel(base, own) : base, own) : own;
    requireFields(name, block);
    declared[name] = block;
    // The main model's name and family would give another model the wrong price.
    if (isMerged && own.model !== undefined && own.model !== base.model) {
      delete inherited.model_name;
      delete inherited.family;
    }
  }
  return { ...inherited, ...declared, options: { ...main.options, ...version.options } };
}

function requiredFields(name: BlockName): string[] {
  return name === 'model' ? ['provider', 'model'] : [BLOCKS[name]];
}

function isComplete(name: BlockName, block: Block): boolean {
  const has = (field: string): boolean => block[field] !== undefined;
  return requiredFields(name).every(has) && (name !== 'model' || PROMPTS.some(has));
}

function requireFields(name: BlockName, block: Block): void {
  const missing = requiredFields(name).filter((field) => block[field] === undefined);
  if (missing.length === 0) return;
  const ownModel =
    name === 'model' ? ' For an agent that calls its own model, pass the name in options, and set model_name.' : '';
  const message = `Add ${missing.join(' and ')}: there is no system.${name} that this version could take the rest from.${ownModel}`;
  throw new InputError({ field: name, message });
}

function inheritedByModel(base: Block, own: Block): Block {
  const differs = (field: string): boolean => own[field] !== undefined && own[field] !== base[field];
  const leftOut = [
    ...(differs('provider') ? OF_ONE_PROVIDER : differs('base_url') ? OF_ONE_SERVER : []),
    ...(differs('model') ? ['family'] : []),
    ...(PROMPTS.some((field) => own[field] !== undefined) ? PROMPTS : []),
  ];
  return Object.fromEntries(Object.entries(base).filter(([field]) => !leftOut.includes(field)));
}
