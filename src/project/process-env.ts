import { createRequire, syncBuiltinESMExports } from 'node:module';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { currentProject } from '../util/project-scope.ts';

const CHILD_STARTERS = ['spawn', 'spawnSync', 'exec', 'execSync', 'execFile', 'execFileSync', 'fork'];

type Variables = Record<string, string | undefined>;

// The first project's variables go into the real environment, which costs a lone project nothing. The code of any
// other project sees `process.env` through a view that hides those and adds its own.
const real = process.env;
const byRoot = new Map<string | undefined, Variables>();
let firstRoot: string | undefined;
let added: Variables = {};
let hasViews = false;
const watchers: ((name: string) => void)[] = [];

/** Gives a project the variables of its `.env` files. The real environment comes before them. */
export function setVariables(root: string, variables: Variables): void {
  firstRoot ??= resolve(root);
  if (firstRoot !== resolve(root)) {
    byRoot.set(resolve(root), Object.fromEntries(Object.entries(variables).filter(([name]) => !isInherited(name))));
    if (!hasViews) installViews();
    return;
  }
  for (const name of Object.keys(added)) if (!isInherited(name)) delete real[name];
  added = Object.fromEntries(Object.entries(variables).filter(([name]) => real[name] === undefined));
  Object.assign(real, added);
}

function ownVariables(): Variables | undefined {
  return byRoot.get(currentProject());
}

function isInherited(name: string): boolean {
  return real[name] !== undefined && real[name] !== added[name];
}

function read(name: string | symbol): unknown {
  const own = ownVariables();
  if (!own || typeof name === 'symbol') return Reflect.get(real, name);
  return Object.hasOwn(own, name) ? own[name] : isInherited(name) ? real[name] : undefined;
}

function write(name: string | symbol, value: string | undefined): boolean {
  const own = ownVariables();
  if (own) return Reflect.set(own, name, value);
  return value === undefined ? Reflect.deleteProperty(real, name) : Reflect.set(real, name, value);
}

const view = new Proxy(real, {
  get(_, name) {
    if (typeof name === 'string') watchers.at(-1)?.(name);
    return read(name);
  },
  has: (_, name) => read(name) !== undefined,
  set: (_, name, value) => write(name, String(value)),
  deleteProperty: (_, name) => write(name, undefined),
  ownKeys: () => Object.keys({ ...real, ...ownVariables() }).filter((name) => read(name) !== undefined),
  getOwnPropertyDescriptor(_, name) {
    const value = read(name);
    return typeof value === 'string' ? { value, writable: true, enumerable: true, configurable: true } : undefined;
  },
});

function replaceEnv(env: Variables): void {
  process.env = env;
  syncBuiltinESMExports();
}

function installViews(): void {
  hasViews = true;
  passViewToChildren();
  replaceEnv(view);
}

/** Tells `onRead` of each variable that is read during `work`. Calls that overlap must pass the same `onRead`. */
export async function watchVariables<T>(onRead: (name: string) => void, work: () => Promise<T>): Promise<T> {
  watchers.push(onRead);
  if (process.env === real) replaceEnv(view);
  try {
    return await work();
  } finally {
    watchers.pop();
    if (watchers.length === 0 && !hasViews && process.env === view) replaceEnv(real);
  }
}

/** Newer Nodes give a child the real environment and not `process.env`, so the real one is set to the view while a child starts. */
function passViewToChildren(): void {
  const assign = (name: string, value: string | undefined): unknown =>
    value === undefined ? delete real[name] : Reflect.set(real, name, value);
  function withView(start: (...args: unknown[]) => unknown): unknown {
    const wrapper = (...args: unknown[]): unknown => {
      const names = Object.keys({ ...added, ...ownVariables() });
      const values = names.map((name) => ({ name, before: real[name], seen: process.env[name] }));
      for (const { name, seen } of values) assign(name, seen);
      try {
        return start(...args);
      } finally {
        for (const { name, before } of values) assign(name, before);
      }
    };
    const promised = Reflect.get(start, promisify.custom);
    return promised
      ? Object.assign(wrapper, { [promisify.custom]: withView((...args) => promised(...args)) })
      : wrapper;
  }
  const children = createRequire(import.meta.url)('node:child_process');
  for (const name of CHILD_STARTERS) children[name] = withView(children[name]);
}
