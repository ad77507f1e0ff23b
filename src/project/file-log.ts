import { realpathSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join, sep } from 'node:path';
import { caseIfAny } from '../agent/case.ts';
import { STORE_FOLDER } from '../config/project-file.ts';
import { type FileAccess, observeFileAccess } from '../source/file-access.ts';
import { fileDigest, SCRIPT_FILE } from '../source/file-digest.ts';
import { memo } from '../util/memo.ts';
import { currentProject, perProject } from '../util/project-scope.ts';

/** An access with the file's real path and, unless it is a write, the digest of what was read. */
export interface LoggedAccess extends FileAccess {
  digest?: string;
  /** Set where no module of the user's made the access, which then concerns only the project that was at work. */
  project?: string;
}

const SECRET_FILE =
  /^\.env|\.(?:env|pem|key|p12|pfx)$|^\.npmrc$|^\.?(?:secrets?|credentials?|token|api[-_]?key)(?:\.(?:json|ya?ml|toml|ini|cfg|conf|txt|properties))?$/i;
const LOADER_SETTINGS = /^(?:package|tsconfig.*)\.json$/;

type Listener = (access: LoggedAccess) => void;

// Node loads a module once, so the files that it reads count for every project that goes on to use it.
const accesses = new Map<string, LoggedAccess>();
const listenersByProject = new Map<string | undefined, Set<Listener>>();
const treeByProject = new Map<string, string>();
// A digest leaves out the project's secrets.
const digests = perProject(() => new Map<string, { stamp: string; digest: string }>());

/** Logs the files in and around a project that its code uses from now on. Call it before loading that code. */
export function logFileAccess(root: string): void {
  treeByProject.set(root, findProjectTree(root));
  observeFileAccess(log);
}

/** Those that concern the current project. */
export function loggedAccesses(): LoggedAccess[] {
  return [...accesses.values()].filter((access) => concerns(access, currentProject()));
}

/** Reports the accesses that concern the current project. Returns the function that ends it. */
export function onFileAccess(listener: Listener): () => void {
  const listeners = memo(listenersByProject, currentProject(), () => new Set<Listener>());
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function concerns(access: LoggedAccess, project: string | undefined): boolean {
  if (project === undefined) return true;
  return (access.project ?? project) === project && access.path.startsWith(treeByProject.get(project) ?? '');
}

/** Logs a read that a module would have made, had its call not been replayed. */
export function logReplayedRead(path: string, module: string): void {
  log({ kind: 'read', path, callers: [module] });
}

/** The widest folder around a project whose files may belong to it, such as a monorepo. Reads outside it are ignored. */
export function findProjectTree(root: string): string {
  const shared = [homedir(), tmpdir()].map((folder) => resolveRealPath(folder) + sep);
  let tree = resolveRealPath(root);
  for (let parent = dirname(tree); parent !== dirname(parent); parent = dirname(parent)) {
    if (shared.some((folder) => folder.startsWith(parent + sep))) break;
    tree = parent;
  }
  return join(tree, sep);
}

function log(access: FileAccess): void {
  const { kind, callers } = access;
  // With none of the user's code on the stack, a read is the user's only if it is part of a conversation.
  if (kind === 'read' && callers.length === 0 && !caseIfAny()) return;
  const name = basename(access.path);
  if (SECRET_FILE.test(name) || access.path.split(sep).includes(STORE_FOLDER)) return;
  if (kind === 'load' && (LOADER_SETTINGS.test(name) || !(SCRIPT_FILE.test(name) || name.endsWith('.json')))) return;
  const path = resolveRealPath(access.path);
  if (![...treeByProject.values()].some((tree) => path.startsWith(tree))) return;
  const project = kind !== 'load' && callers.length === 0 ? currentProject() : undefined;
  const logged = { kind, callers, path, project, digest: kind === 'write' ? undefined : currentDigest(path) };
  accesses.set([kind, path, project, ...callers].join('\n'), logged);
  for (const [owner, listeners] of listenersByProject) {
    if (concerns(logged, owner)) for (const listener of listeners) listener(logged);
  }
}

/** A prompt may be read at every turn, so it is digested again only when it was touched. */
export function currentDigest(path: string): string {
  const stamp = readStamp(path);
  const known = digests().get(path);
  if (known?.stamp === stamp) return known.digest;
  const digest = fileDigest(path);
  digests().set(path, { stamp, digest });
  return digest;
}

function readStamp(path: string): string {
  try {
    const { size, ctimeMs, ino } = statSync(path);
    return `${size} ${ctimeMs} ${ino}`;
  } catch {
    return '';
  }
}

/** The file need not exist. A linked file keeps its own name, so that pointing it elsewhere is a change. */
function resolveRealPath(path: string): string {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory()
      ? realpathSync(path)
      : join(realpathSync(dirname(path)), basename(path));
  } catch {
    return path;
  }
}
