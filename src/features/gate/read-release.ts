import { relative } from 'node:path';
import { type Document, problemAt, readDocument, valueDocument } from '../../config/document.ts';
import { releaseFileIn } from '../../config/project-file.ts';
import { validate } from '../../config/validate.ts';
import { InputError } from '../../util/errors.ts';
import { suggest } from '../../util/suggest.ts';
import { DEFAULT_STANDARDS, type Standards } from '../metrics/index.ts';
import { type Release, type Rule, releaseSchema } from './release.ts';

const EXAMPLE = 'rules:\n  - { metric: completion, at_least: 0.7 }';

export interface LoadedRelease extends Release {
  rules: Rule[];
  document: Document;
}

/** `source` is a file, or what one would hold. By default it is the project's release.yaml. */
export async function loadRelease(root: string, source?: string | Release): Promise<LoadedRelease> {
  const document = await readReleaseFile(root, source);
  if (!document) throw new InputError(`There is no release.yaml in ${root}. Write one, such as:\n${EXAMPLE}`);
  const { rules = [], ...release } = releaseIn(document);
  if (rules.length > 0) return { ...release, rules, document };
  throw new InputError({ file: document.file, message: `A gate needs at least one rule, such as:\n${EXAMPLE}` });
}

/** What a baseline keeps of a release file. Undefined where the project has none. */
export async function readRelease(root: string, source?: string | Release): Promise<Release | undefined> {
  const document = await readReleaseFile(root, source);
  if (!document) return undefined;
  const { $schema: _schema, baseline: _baseline, ...release } = releaseIn(document);
  return release;
}

/** The defaults, where the project has no release file. */
export async function readStandards(root: string, file?: string): Promise<Standards> {
  return resolveStandards((await readRelease(root, file)) ?? {});
}

export function resolveStandards(release: Release): Standards {
  return {
    minimumRealism: release.minimum_simulated_user_realism ?? DEFAULT_STANDARDS.minimumRealism,
    minimumKappa: release.minimum_kappa ?? DEFAULT_STANDARDS.minimumKappa,
  };
}

/** A misspelt name would otherwise look like a lack of evidence. */
export function refuseUnknownNames({ rules, document }: LoadedRelease, known: Record<'check' | 'tag', string[]>): void {
  const problems = rules.flatMap((rule: { check?: string; tag?: string }, index) =>
    (['check', 'tag'] as const).flatMap((key) => {
      const name = rule[key];
      if (name === undefined || known[key].includes(name)) return [];
      const message = `No scenario has the ${key} "${name}". ${suggest(name, [...new Set(known[key])])}`;
      return problemAt(document, ['rules', index, key], message);
    }),
  );
  if (problems.length > 0) throw new InputError(problems);
}

function releaseIn(document: Document): Release {
  return document.value === null ? {} : validate(releaseSchema, document);
}

async function readReleaseFile(root: string, source?: string | Release): Promise<Document | undefined> {
  if (typeof source === 'object') return valueDocument(source, 'release');
  if (source !== undefined) return readDocument(source);
  const file = releaseFileIn(root);
  return file === undefined ? undefined : readDocument(file, relative(process.cwd(), file));
}
