import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { Project } from '../../project/project.ts';
import { select } from '../../run/select.ts';
import { scenarioToYaml } from '../../scenario/canonical.ts';
import { findFiles } from '../../scenario/files.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import type { Selection } from '../../store/manifest.ts';
import { digestText } from '../../util/digest.ts';
import { InputError } from '../../util/errors.ts';
import { replaceFile } from '../../util/files.ts';
import { suggest } from '../../util/suggest.ts';
import { createVariant, type KindName, VARIANT_KINDS, variantId } from './variant.ts';

export interface VaryOptions {
  selection?: Selection;
  /** By default, all. */
  kinds?: readonly string[];
  /** By default, the one that each file was written with, or 0. */
  seed?: number;
  /** By default, variants/ in the first folder of scenarios. */
  out?: string;
}

export interface VariantOutcome {
  id: string;
  of: string;
  kind: string;
  /** `kept` is a file that someone has edited or written. */
  status: 'written' | 'updated' | 'unchanged' | 'kept' | 'skipped';
  /** Relative to the project's root. */
  file?: string;
  reason?: string;
}

export interface Varied {
  folder: string;
  /** False when the project's `scenarios` do not reach a file that is there. */
  inSuite: boolean;
  variants: VariantOutcome[];
}

/** Writes harder variants of the project's scenarios, a file each. */
export async function varyScenarios(project: Project, options: VaryOptions = {}): Promise<Varied> {
  const { root, suite, settings } = project;
  const kinds = parseKinds(options.kinds);
  const folder = options.out === undefined ? defaultFolder(project) : resolve(options.out);
  if (statSync(folder, { throwIfNoEntry: false })?.isFile())
    throw new InputError(`${folder} is a file. Give a folder.`);
  const bases = select(suite.entries, options.selection).filter(({ scenario }) => !scenario.variant);
  if (bases.length === 0) throw new InputError('Those scenarios are all variants. Choose the ones that they vary.');
  // A variant stays where it is, since a second file with its id would break the suite.
  const pathsById = new Map(suite.entries.map(({ scenario, file }) => [scenario.id, resolve(root, file)]));

  function write(base: Scenario, kind: KindName): VariantOutcome {
    const id = variantId(base.id, kind);
    const path = pathsById.get(id) ?? join(folder, variantFileName(id));
    const about = { id, of: base.id, kind };
    const file = relative(root, path);
    const existing = readVariantFile(path);
    if (existing?.isEdited) return { ...about, status: 'kept', file };
    const seed = options.seed ?? existing?.seed ?? 0;
    const variant = createVariant(base, kind, seed, project);
    if (typeof variant === 'string') {
      const leftOver = existing ? `; ${file} is out of date, so edit or delete it` : '';
      return { ...about, status: 'skipped', reason: variant + leftOver };
    }
    const text = renderVariantFile(variant, seed);
    if (text === existing?.text) return { ...about, status: 'unchanged', file };
    replaceFile(path, text);
    return { ...about, status: existing ? 'updated' : 'written', file };
  }

  const variants = bases.flatMap(({ scenario }) => kinds.map((kind) => write(scenario, kind)));
  const reached = new Set((await findFiles(settings.scenarios, root, [])).files.map(({ path }) => path));
  const inSuite = variants.every(({ file }) => file === undefined || reached.has(resolve(root, file)));
  return { folder: relative(root, folder) || '.', inSuite, variants };
}

function parseKinds(written: readonly string[] = []): KindName[] {
  const all = Object.keys(VARIANT_KINDS) as KindName[];
  const wanted = written.flatMap((list) =>
    list
      .toLowerCase()
      .replaceAll('-', '_')
      .split(/\s*,\s*/),
  );
  const unknown = wanted.find((kind) => !Object.hasOwn(VARIANT_KINDS, kind));
  if (unknown !== undefined) throw new InputError(`There is no kind of variant "${unknown}". ${suggest(unknown, all)}`);
  return all.filter((kind) => wanted.length === 0 || wanted.includes(kind));
}

function defaultFolder({ root, settings }: Project): string {
  const folders = settings.scenarios
    .map((pattern) => resolve(root, pattern))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isDirectory());
  return folders.find((path) => /[\\/]variants$/.test(path)) ?? join(folders[0] ?? root, 'variants');
}

const HEADER =
  /^# Written by `sparring scenarios vary` \(seed (\d+), (\w+)\)\. Once edited, it is never overwritten\.\n/;
const PLAIN_NAME = /^[a-z0-9][a-z0-9_-]{0,119}$/;

/** Any other id gets a digest, so that none can leave the folder or collide where letter case is ignored. */
function variantFileName(id: string): string {
  if (PLAIN_NAME.test(id)) return `${id}.yaml`;
  return `${id.replace(/[^\w-]+/g, '_').slice(0, 100)}.${digestText(id).slice(0, 8)}.yaml`;
}

function renderVariantFile(variant: Scenario, seed: number): string {
  const body = scenarioToYaml(variant);
  return `# Written by \`sparring scenarios vary\` (seed ${seed}, ${digestText(body)}). Once edited, it is never overwritten.\n${body}`;
}

/** Undefined when there is no such file. Changed line ends do not count as an edit, as git converts them. */
function readVariantFile(path: string): { text: string; seed: number; isEdited: boolean } | undefined {
  if (!existsSync(path)) return undefined;
  const text = readFileSync(path, 'utf8').replaceAll('\r\n', '\n');
  const [header = '', seed = '0', digest] = HEADER.exec(text) ?? [];
  return { text, seed: Number(seed), isEdited: digest !== digestText(text.slice(header.length)) };
}
