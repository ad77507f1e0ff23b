import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { CASSETTE_EXTENSION } from '../../cassette/file.ts';
import { importedModules } from '../../config/module.ts';
import type { JobOutcome } from '../../engine/run-job.ts';
import { findProjectTree, type LoggedAccess, loggedAccesses, onFileAccess } from '../../project/file-log.ts';
import type { Project } from '../../project/project.ts';
import { type Identity, sourceName } from '../../project/sources.ts';
import { type Code, identifyCode } from '../../source/code.ts';
import { fileDigest } from '../../source/file-digest.ts';
import type { RunManifest } from '../../store/manifest.ts';
import {
  changedParts,
  type DataRead,
  SOURCE_PARTS,
  type SourcePart,
  type Sources,
  withReads,
} from '../../store/sources.ts';

/** A worker's outcome brings the data files that it was seen to read since its last one. */
export interface OutcomeWithReads extends JobOutcome {
  reads?: DataRead[];
}

/** Equals no file's digest, so a run during which a file was edited matches neither version. */
const EDITED = 'edited during the run';

/** The files of the fixtures, the checks and, if given, the agent, with the data that they have read so far. */
export function currentSources(project: Project, agent?: Identity): Sources {
  const { fixtures, checks } = project.identities;
  const reads: DataRead[] = [];
  watchReads(project, agent, (read) => reads.push(read))();
  return withReads({ agent: agent?.sources, fixtures: fixtures.sources, checks: checks.sources }, reads);
}

export function haveFixturesChanged(project: Project, manifest: RunManifest): boolean {
  const now = { instrument: { ...manifest.instrument, ...project.instrument }, sources: currentSources(project) };
  return (
    changedParts(manifest, now).includes('fixtures') ||
    changedOnDisk(project.root, manifest.sources?.fixtures?.data).length > 0
  );
}

export function changedOnDisk(root: string, digests: Record<string, string> = {}): string[] {
  return Object.keys(digests).filter((path) => fileDigest(resolve(root, path)) !== digests[path]);
}

/** Reports the data files that each part has read, then each change to that. Returns the function that ends it. */
export function watchReads(
  project: Project,
  agent: Identity | undefined,
  report: (read: DataRead) => void,
): () => void {
  const root = realpathSync(project.root);
  const tree = findProjectTree(root);
  const cassettes = join(root, sourceName(project.root, project.cassetteFolder), sep);
  // The folder may hold other files too: it can be the project's own.
  const isCassette = (path: string): boolean => path.startsWith(cassettes) && path.includes(CASSETTE_EXTENSION);
  const { fixtures, checks } = project.identities;
  const owners = new Owners({ agent: agent?.code, fixtures: fixtures.code, checks: checks.code });
  const reported = new Map<string, { digest: string; isLive: boolean; parts: Set<SourcePart> }>();
  const written = new Set([root]);

  function write(path: string): void {
    written.add(path);
    for (const part of reported.get(path)?.parts ?? []) report({ part, path: sourceName(root, path), digest: null });
    reported.delete(path);
  }

  function trackAccess(access: LoggedAccess, isLive: boolean): void {
    const { path } = access;
    if (written.has(path) || !path.startsWith(tree) || isCassette(path)) return;
    const parts = owners.of(access);
    if (parts.length === 0) return;
    if (access.digest === undefined) {
      write(path);
      // What a folder lists changes with the files that are written in it.
      write(dirname(path));
      return;
    }
    const known = reported.get(path);
    const digest = known?.isLive && known.digest !== access.digest ? EDITED : access.digest;
    const all = new Set([...(known?.parts ?? []), ...parts]);
    reported.set(path, { digest, isLive, parts: all });
    if (known?.digest === digest && known.parts.size === all.size) return;
    for (const part of all) report({ part, path: sourceName(root, path), digest });
  }

  for (const access of loggedAccesses())
    if (access.kind !== 'read' || access.callers.length > 0) trackAccess(access, false);
  const stop = onFileAccess((access) => trackAccess(access, true));
  return () => {
    stop();
    // A database or a folder that was looked for and then made is the project's own output.
    for (const [path, { digest }] of reported) if (digest === 'absent' && existsSync(path)) write(path);
  };
}

/** Tells from its callers whose access a file's is. */
class Owners {
  readonly #byModule = new Map<string, SourcePart[]>();
  readonly #withCode: SourcePart[];
  readonly #withComputedImport: SourcePart[];
  #importedByName: Code['files'] | undefined;

  constructor(codes: Record<SourcePart, Code | undefined>) {
    for (const part of SOURCE_PARTS) {
      for (const file of codes[part]?.files.keys() ?? []) this.#byModule.set(file, [...this.#partsOf(file), part]);
    }
    this.#withCode = SOURCE_PARTS.filter((part) => codes[part]?.files.size);
    this.#withComputedImport = SOURCE_PARTS.filter((part) => codes[part]?.hasComputedImport);
  }

  of({ kind, path, callers }: LoggedAccess): SourcePart[] {
    // A package that reads long after it was called may have been called by the agent or by a fixture.
    if (kind !== 'load')
      return callers.length > 0 ? this.#narrow(callers) : this.#withCode.filter((part) => part !== 'checks');
    if (this.#byModule.has(path)) return [];
    const parts = callers.length > 0 ? this.#narrow(callers) : this.#importersOf(path);
    if (parts.length > 0) this.#byModule.set(path, parts);
    return parts;
  }

  /** A helper that several parts share works for the part that called it. */
  #narrow([innermost = '', ...outer]: string[]): SourcePart[] {
    let parts = this.#partsOf(innermost);
    for (const caller of outer) {
      const own = this.#partsOf(caller);
      if (own.length === 0) return [];
      const common = parts.filter((part) => own.includes(part));
      if (common.length === 0) break;
      parts = common;
    }
    return parts;
  }

  /** Node's own loader leaves no trace of the importer. A module that nothing imports by name was computed. */
  #importersOf(path: string): SourcePart[] {
    if (this.#withComputedImport.length === 0 || importedModules.has(path)) return [];
    this.#importedByName ??= identifyCode([...importedModules].filter((file) => existsSync(file))).files;
    return this.#importedByName.has(path) ? [] : this.#withComputedImport;
  }

  #partsOf(module: string): SourcePart[] {
    return this.#byModule.get(module) ?? [];
  }
}
