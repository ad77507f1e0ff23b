import { statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { Project } from '../../project/project.ts';
import { select } from '../../run/select.ts';
import { scenarioToYaml } from '../../scenario/canonical.ts';
import { folderFor, scenarioFileName } from '../../scenario/file-names.ts';
import { findPaths } from '../../scenario/files.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import type { Selection } from '../../store/manifest.ts';
import { InputError } from '../../util/errors.ts';
import { replaceFile } from '../../util/files.ts';
import { readStamped, stamp } from '../../util/stamped-file.ts';
import { suggest } from '../../util/suggest.ts';
import { CHALLENGES, COMBINED, createVariant, variantId } from './variant.ts';

export interface VaryOptions {
  selection?: Selection;
  /** By default, all. `a+b` has both challenges at once. */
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
  const folder = options.out === undefined ? folderFor('variants', settings.scenarios, root) : resolve(options.out);
  if (statSync(folder, { throwIfNoEntry: false })?.isFile())
    throw new InputError(`${folder} is a file. Give a folder.`);
  const bases = select(suite.entries, options.selection).filter(({ scenario }) => !scenario.variant);
  if (bases.length === 0) throw new InputError('Those scenarios are all variants. Choose the ones that they vary.');
  // A variant stays where it is, since a second file with its id would break the suite.
  const pathsById = new Map(suite.entries.map(({ scenario, file }) => [scenario.id, resolve(root, file)]));

  function write(base: Scenario, kind: string): VariantOutcome {
    const id = variantId(base.id, kind);
    const path = pathsById.get(id) ?? join(folder, scenarioFileName(id));
    const about = { id, of: base.id, kind };
    const file = relative(root, path);
    const existing = readStamped(path);
    if (existing?.isEdited) return { ...about, status: 'kept', file };
    const seed = options.seed ?? Number(/^seed (\d+)$/.exec(existing?.detail ?? '')?.[1] ?? 0);
    const variant = createVariant(base, kind, project, { seed, isNamed: Boolean(options.kinds?.length) });
    if (typeof variant === 'string') {
      const leftOver = existing ? `; ${file} is out of date, so edit or delete it` : '';
      return { ...about, status: 'skipped', reason: variant + leftOver };
    }
    const text = stamp('scenarios vary', scenarioToYaml(variant), `seed ${seed}`);
    if (text === existing?.text) return { ...about, status: 'unchanged', file };
    replaceFile(path, text);
    return { ...about, status: existing ? 'updated' : 'written', file };
  }

  const variants = bases.flatMap(({ scenario }) => kinds.map((kind) => write(scenario, kind)));
  const reached = await findPaths(settings.scenarios, root);
  const inSuite = variants.every(({ file }) => file === undefined || reached.has(resolve(root, file)));
  return { folder: relative(root, folder) || '.', inSuite, variants };
}

function parseKinds(written: readonly string[] = []): string[] {
  const challenges = Object.keys(CHALLENGES);
  const all = [...challenges, COMBINED];
  const lists = written.flatMap((list) => list.toLowerCase().replaceAll('-', '_').split(','));
  const wanted = lists.map((kind) => {
    const names = kind.split('+').map((name) => name.trim());
    const known = names.length > 1 ? challenges : all;
    const unknown = names.find((name) => !known.includes(name));
    if (unknown === COMBINED) throw new InputError(`${COMBINED} chooses its own challenges. Give it alone.`);
    if (unknown !== undefined)
      throw new InputError(`There is no kind of variant "${unknown}". ${suggest(unknown, known)}`);
    return known.filter((name) => names.includes(name)).join('+');
  });
  const mixtures = new Set(wanted.filter((kind) => !all.includes(kind)));
  return [...all.filter((kind) => wanted.length === 0 || wanted.includes(kind)), ...mixtures];
}
