import { AsyncLocalStorage } from 'node:async_hooks';
import { resolve } from 'node:path';
import { memo } from './memo.ts';

// Several projects may share a process. The async context says which of them the running code works for.
const storage = new AsyncLocalStorage<string>();
const roots = new Set<string>();
let isAlone = false;

/** For the command line. Until a second project appears, it spares every promise the cost of tracking the first. */
export function expectOneProject(): void {
  isAlone = true;
}

/** A project is known by its folder. */
export function registerProject(root: string): void {
  roots.add(resolve(root));
}

/** Runs `work`, and all that it starts, for the project at `root`. One that was never registered changes nothing. */
export function inProject<T>(root: string, work: () => T): T {
  if (isAlone && roots.size < 2) return work();
  return roots.has(resolve(root)) ? storage.run(resolve(root), work) : work();
}

/** The project's folder, or undefined outside `inProject`. */
export function currentProject(): string | undefined {
  return storage.getStore();
}

/** Returns a getter of the current project's own value. Code outside every project shares one more. */
export function perProject<T>(create: () => T): () => T {
  const values = new Map<string | undefined, T>();
  return () => memo(values, currentProject(), create);
}
