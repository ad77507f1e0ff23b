import fs from 'node:fs';
import nodeModule from 'node:module';
import { isAbsolute, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isUnobserved, unobserved } from '../util/files.ts';
import { isInstalled, isSparring } from './code.ts';

/** One use of a file or folder through `node:fs`, by code other than Sparring's. */
export interface FileAccess {
  path: string;
  /** A `load` is a read by a module loader. */
  kind: 'read' | 'load' | 'write';
  /** The user's modules on the stack, innermost first, as far as Sparring or a module loader. */
  callers: string[];
}

/** A `look` asks whether a file exists. It is a read if the file does not, since adding it would change what follows. */
type Use = 'read' | 'write' | 'open' | 'look';

type Wrapper = (...args: never[]) => unknown;

/** What each function does with its first arguments. Its `Sync` and `fs.promises` forms, if any, are wrapped too. */
const FUNCTIONS: Record<string, Use[]> = {
  readFile: ['read'],
  createReadStream: ['read'],
  readdir: ['read'],
  opendir: ['read'],
  open: ['open'],
  exists: ['look'],
  access: ['look'],
  stat: ['look'],
  lstat: ['look'],
  writeFile: ['write'],
  appendFile: ['write'],
  createWriteStream: ['write'],
  truncate: ['write'],
  unlink: ['write'],
  rm: ['write'],
  rename: ['write', 'write'],
  copyFile: ['read', 'write'],
  cp: ['read', 'write'],
};
const LOADER = /^node:internal\/modules\/|[\\/]node_modules[\\/]jiti[\\/]/;
const MAX_FRAMES = 40;

let isObserving = false;

/** Wraps the functions of `node:fs` for the rest of the process. Only the first call counts. */
export function observeFileAccess(listener: (access: FileAccess) => void): void {
  if (isObserving) return;
  isObserving = true;
  for (const [name, uses] of Object.entries(FUNCTIONS)) {
    const apply = (original: () => unknown, self: unknown, args: unknown[]): unknown => {
      if (isUnobserved()) return Reflect.apply(original, self, args);
      // The listener reads files too, and one function of `fs` calls another.
      return unobserved(() => {
        for (const [index, use] of uses.entries()) {
          const access = describeAccess(args[index], use === 'open' ? useOfFlags(args[1]) : use, apply);
          if (access) listener(access);
        }
        return Reflect.apply(original, self, args);
      });
    };
    for (const [owner, key] of [
      [fs, name],
      [fs, `${name}Sync`],
      [fs.promises, name],
    ] as const) {
      const original = Reflect.get(owner, key);
      if (original) Reflect.set(owner, key, new Proxy(original, { apply }));
    }
  }
  nodeModule.syncBuiltinESMExports();
}

function useOfFlags(flags: unknown): 'read' | 'write' {
  const { O_WRONLY, O_RDWR } = fs.constants;
  const writes =
    typeof flags === 'number' ? flags & (O_WRONLY | O_RDWR) : typeof flags === 'string' && /[wa+]/.test(flags);
  return writes ? 'write' : 'read';
}

function describeAccess(target: unknown, use: Exclude<Use, 'open'>, wrapper: Wrapper): FileAccess | undefined {
  const path = pathOf(target);
  if (!path || isInstalled(path) || isSparring(path)) return undefined;
  // Most calls are Sparring's own, and one frame shows that.
  if (isSparring(framesBelow(wrapper, 1)[0] ?? '')) return undefined;
  if (use === 'look' && fs.existsSync(path)) return undefined;
  const frames = framesBelow(wrapper, MAX_FRAMES);
  const [direct = ''] = frames;
  if (isSparring(direct)) return undefined;
  const isLoad = LOADER.test(direct);
  if (use === 'look' && (isLoad || isInstalled(direct))) return undefined;
  const callers: string[] = [];
  for (const frame of frames) {
    // A module is evaluated once, so what it reads then is its own, whichever module imported it first.
    if (isSparring(frame) || (LOADER.test(frame) && (!isLoad || callers.length > 0))) break;
    if (isAbsolute(frame) && !isInstalled(frame) && !callers.includes(frame)) callers.push(frame);
  }
  return { path, kind: use === 'write' ? use : isLoad ? 'load' : 'read', callers };
}

function pathOf(target: unknown): string | undefined {
  if (target instanceof URL) return target.protocol === 'file:' ? fileURLToPath(target) : undefined;
  return typeof target === 'string' || Buffer.isBuffer(target) ? resolve(String(target)) : undefined;
}

/** The file of each frame on the stack, with those of the functions that await it. */
function framesBelow(wrapper: Wrapper, count: number): string[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Error.prepareStackTrace = (_error, sites) => sites.map((site) => site.getFileName() ?? '');
    Error.stackTraceLimit = count;
    const trace = { stack: [] as string[] };
    Error.captureStackTrace(trace, wrapper);
    return trace.stack.filter(Boolean).map((file) => (file.startsWith('file:') ? fileURLToPath(file) : file));
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}
