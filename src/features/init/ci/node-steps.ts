import { posix } from 'node:path';
import { isObject } from '../../../util/json.ts';
import { asFields, asText } from '../../../wire/fields.ts';
import { type Repository, runIn, type Step } from './repository.ts';

const DEFAULT_NODE = 22;
const OLDEST_NODE = 20;

/** `exec` never fetches a package, so a project that lacks Sparring cannot run another of that name. */
const MANAGERS = {
  npm: { locks: ['package-lock.json', 'npm-shrinkwrap.json'], frozen: 'npm ci', exec: 'npx --no -- sparring' },
  pnpm: { locks: ['pnpm-lock.yaml'], frozen: 'pnpm install --frozen-lockfile', exec: 'pnpm exec sparring' },
  yarn: { locks: ['yarn.lock'], frozen: 'yarn install --frozen-lockfile', exec: 'yarn run sparring' },
  bun: { locks: ['bun.lock', 'bun.lockb'], frozen: 'bun install --frozen-lockfile', exec: 'bun run sparring' },
};

type Manager = keyof typeof MANAGERS;

const NAMES = Object.keys(MANAGERS) as Manager[];

export interface NodeSetup {
  steps: Step[];
  /** How the project's own copy of Sparring is run. */
  sparring: string;
  toDo: string[];
}

/** Installs Node.js and the packages of the project in `folder`, and builds it if `needsBuild`. */
export function nodeSetup(repository: Repository, folder: string, needsBuild: boolean): NodeSetup {
  const packages = repository.above(folder, ['package.json']).map((path) => ({ path, fields: repository.json(path) }));
  const declared = packages.map(({ fields }) => asText(fields.packageManager)).find(Boolean);
  const named = NAMES.find((name) => declared?.startsWith(`${name}@`));
  const locks = (named ? [named] : NAMES).flatMap((name) => MANAGERS[name].locks);
  const [lock] = repository.above(folder, locks);
  const manager = named ?? NAMES.find((name) => MANAGERS[name].locks.includes(posix.basename(lock ?? ''))) ?? 'npm';
  const lockText = manager === 'yarn' || manager === 'pnpm' ? repository.text(lock) : '';
  const isBerry = manager === 'yarn' && (/^__metadata:/m.test(lockText) || /^yarn@(?!1\.)/.test(declared ?? ''));
  const install = !lock ? `${manager} install` : isBerry ? 'yarn install --immutable' : MANAGERS[manager].frozen;
  const home = posix.dirname(lock ?? packages[0]?.path ?? posix.join(folder, 'package.json'));
  const built = needsBuild ? packages.find(({ fields }) => 'build' in asFields(fields.scripts)) : undefined;
  // Yarn's cache is looked up with the runner's Yarn 1, which refuses a later Yarn's project.
  const isCached = lock !== undefined && manager !== 'bun' && !isBerry;
  const pnpm = named
    ? { package_json_file: packages.find(({ fields }) => fields.packageManager)?.path }
    : { version: /^lockfileVersion: '?6/m.test(lockText) ? 8 : 10 };
  const steps: (Step | false | undefined)[] = [
    manager === 'pnpm' && { uses: 'pnpm/action-setup@v4', with: pnpm },
    manager === 'bun' && { uses: 'oven-sh/setup-bun@v2' },
    {
      uses: 'actions/setup-node@v6',
      with: {
        ...nodeVersion(repository, folder),
        ...(isCached ? { cache: manager, 'cache-dependency-path': lock } : { 'package-manager-cache': false }),
      },
    },
    isBerry && runIn('.', 'npm install --global --force corepack'),
    runIn(home, install),
    built && runIn(posix.dirname(built.path), `${manager} run build`),
  ];
  const [dependency] = packages.flatMap(({ path, fields }) => {
    const spec = asText({ ...asFields(fields.dependencies), ...asFields(fields.devDependencies) }.sparring);
    return spec ? { spec, from: posix.dirname(path) } : [];
  });
  return {
    steps: steps.filter(isObject),
    sparring: MANAGERS[manager].exec,
    toDo: dependencyProblems(dependency),
  };
}

function nodeVersion(repository: Repository, folder: string): Step {
  const [file] = repository.above(folder, ['.nvmrc', '.node-version']);
  const isTooOld = Number(/^v?(\d+)/.exec(repository.text(file).trim())?.[1]) < OLDEST_NODE;
  return file && !isTooOld ? { 'node-version-file': file } : { 'node-version': DEFAULT_NODE };
}

function dependencyProblems(dependency?: { spec: string; from: string }): string[] {
  if (!dependency) return ['Add Sparring to the devDependencies of a package.json, and commit that with its lockfile.'];
  const path = /^(?:file:|link:|(?=[./]))(.*)/.exec(dependency.spec)?.[1];
  const isOutside = path && (/^(?:[/~]|\w:)/.test(path) || posix.join(dependency.from, path).startsWith('..'));
  return isOutside
    ? [
        'Sparring is installed from outside the repository. Install it from its git URL, or from a committed `npm pack` file.',
      ]
    : [];
}
