import { realpathSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join, sep } from 'node:path';
import { caseIfAny } from '../agent/case.ts';
import { type FileAccess, observeFileAccess } from '../source/file-access.ts';
import { fileDigest, SCRIPT_FILE } from '../source/file-digest.ts';
import { STORE_FOLDER } from '../store/runs.ts';

/** An access with the file's real path and, unless it is a write, the digest of what was read. */
export interface LoggedAccess extends FileAccess {
  digest?: string;
}

const SECRET_FILE =
  /^\.env|\.(?:env|pem|key|p12|pfx)$|^\.npmrc$|^\.?(?:secrets?|credentials?|token|api[-_]?key)(?:\.(?:json|ya?ml|toml|ini|cfg|conf|txt|properties))?$/i;
const LOADER_SETTINGS = /^(?:package|tsconfig.*)\.json$/;

// For the whole process, because a module reads its files once, however many projects and runs go on to use it.
const accesses = new Map<string, LoggedAccess>();
const digests = new Map<string, { stamp: string; digest: string }>();
const listeners = new Set<(access: LoggedAccess) => void>();
const trees = new Set<string>();

/** Logs the files in and around a project that its code uses from now on. Call it before loading that code. */
export function logFileAccess(root: string): void {
  trees.add(treeOf(root));
  observeFileAccess(log);
}

export function loggedAccesses(): LoggedAccess[] {
  return [...accesses.values()];
}

/** Returns the function that ends it. */
export function onFileAccess(listener: (access: LoggedAccess) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Logs a read that a module would have made, had its call not been replayed. */
export function logReplayedRead(path: string, module: string): void {
  log({ kind: 'read', path, callers: [module] });
}

/** The widest folder around a project whose files may be its own, such as a monorepo. Beyond it they are the machine's. */
export function treeOf(root: string): string {
  const shared = [homedir(), tmpdir()].map((folder) => realPathOf(folder) + sep);
  let tree = realPathOf(root);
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
  const path = realPathOf(access.path);
  if (![...trees].some((tree) => path.startsWith(tree))) return;
  const logged = { kind, callers, path, digest: kind === 'write' ? undefined : currentDigest(path) };
  accesses.set([kind, path, ...callers].join('\n'), logged);
  for (const listener of listeners) listener(logged);
}

/** A prompt may be read at every turn, so it is digested again only when it was touched. */
export function currentDigest(path: string): string {
  const stamp = stampOf(path);
  const known = digests.get(path);
  if (known?.stamp === stamp) return known.digest;
  const digest = fileDigest(path);
  digests.set(path, { stamp, digest });
  return digest;
}

function stampOf(path: string): string {
  try {
    const { size, ctimeMs, ino } = statSync(path);
    return `${size} ${ctimeMs} ${ino}`;
  } catch {
    return '';
  }
}

/** Also of a file that does not exist. A linked file keeps its own name, so that pointing it elsewhere is a change. */
function realPathOf(path: string): string {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory()
      ? realpathSync(path)
      : join(realpathSync(dirname(path)), basename(path));
  } catch {
    return path;
  }
}
