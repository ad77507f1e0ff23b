import { AsyncLocalStorage } from 'node:async_hooks';
import { realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { currentDigest, type LoggedAccess, logReplayedRead, onFileAccess } from '../../project/file-log.ts';
import { sourceName } from '../../project/sources.ts';
import type { ToolCode } from '../../tools/tool-runner.ts';
import { memo } from '../../util/memo.ts';
import { perProject } from '../../util/project-scope.ts';

type Reads = Record<string, string>;

/** Code may read a file once and keep it, so each recording also lists the first files that earlier calls read. */
const MAX_KEPT_FILES = 32;

// Both are for the whole process, as the modules that keep files are.
const liveCall = new AsyncLocalStorage<(path: string, digest: string) => void>();
const keptByCode = new Map<string, Map<string, string>>();

const written = perProject(() => new Set<string>());
/** By file: takes it out of each recording that lists it. */
const removers = perProject(() => new Map<string, (() => void)[]>());

/** Ties the recordings of one body of code to the files that it reads when it is called. `module` is one of its own. */
export function trackToolReads(
  root: string,
  code: string,
  module: string | undefined,
): Pick<ToolCode, 'watch' | 'changedIn'> {
  const realRoot = realpathSync(root);
  const kept = memo(keptByCode, `${root} ${code}`, () => new Map<string, string>());
  return {
    async watch(reads, call) {
      onFileAccess(onAccess);
      const files = new Map<string, string>();
      const reply = await liveCall.run((path, digest) => {
        files.set(path, digest);
        if (kept.has(path) || kept.size < MAX_KEPT_FILES) kept.set(path, digest);
      }, call);
      for (const [path, digest] of [...kept, ...files]) {
        if (!written().has(path) && path !== realRoot) list(reads, sourceName(realRoot, path), path, digest);
      }
      return reply;
    },
    changedIn(reads) {
      return Object.keys(reads).find((name) => {
        const path = resolve(realRoot, name);
        if (module) logReplayedRead(path, resolve(realRoot, module));
        return !written().has(path) && currentDigest(path) !== reads[name];
      });
    },
  };
}

function list(reads: Reads, name: string, path: string, digest: string): void {
  reads[name] = digest;
  memo(removers(), path, () => []).push(() => delete reads[name]);
}

/** A file that the project's code writes is a backend or a log, and so is the listing of its folder. */
function onAccess({ path, digest }: LoggedAccess): void {
  if (digest !== undefined) {
    liveCall.getStore()?.(path, digest);
    return;
  }
  for (const changed of [path, dirname(path)]) {
    written().add(changed);
    for (const remove of removers().get(changed) ?? []) remove();
    removers().delete(changed);
  }
}
