import { execSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import * as commander from 'commander';
import { build } from 'esbuild';
import { withDirectImports } from './direct-imports.mjs';
import { withStableShapes } from './stable-shapes.mjs';

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const forPackage = process.argv.includes('--types');

// Types and schemas take seconds, so a build for tests leaves them as they are.
mkdirSync('dist', { recursive: true });
for (const name of readdirSync('dist')) {
  if (forPackage || !['types', 'schemas'].includes(name)) rmSync(join('dist', name), { recursive: true });
}

// Every start needs these, and finding and compiling their files one by one took a third of it.
const INLINED = ['canonicalize', 'fastest-levenshtein', 'immer', 'valibot'];
// These are CommonJS, so each becomes one CommonJS file beside the chunks. Babel's parser would install 5 MB of types.
const JOINED = { commander: 'commander', yaml: 'yaml', parser: '@babel/parser' };

const joined = build({
  entryPoints: Object.fromEntries(
    Object.entries(JOINED).map(([file, name]) => [file, createRequire(import.meta.url).resolve(name)]),
  ),
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  platform: 'node',
  target: 'node20',
  metafile: true,
  logLevel: 'warning',
});

const useJoined = {
  name: 'use-joined',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^commander$/ }, () => ({ path: 'commander', namespace: 'joined' }));
    onLoad({ filter: /./, namespace: 'joined' }, () => ({
      contents: `import { createRequire } from 'node:module';
        export const { ${Object.keys(commander)} } = createRequire(import.meta.url)('./commander.cjs');`,
    }));
    onLoad({ filter: /config[\\/]libraries\.ts$/ }, ({ path }) => ({
      contents: Object.entries(JOINED).reduce(
        (text, [file, name]) => text.replace(`require('${name}')`, `require('./${file}.cjs')`),
        readFileSync(path, 'utf8'),
      ),
      loader: 'ts',
    }));
  },
};

// A few chunks load several times faster than one file per module, and each command loads only its own.
const libraryOptions = {
  entryPoints: { index: 'src/index.ts', agent: 'src/agent.ts', cli: 'src/cli/main.ts', vitest: 'src/vitest.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // The rest is bundled: the spreadsheet packages install 9 MB, of which a few hundred kB are used.
  external: Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !INLINED.includes(name)),
  metafile: true,
  logLevel: 'warning',
};

// esbuild makes a chunk for each set of entry points that share code, which would cut what `run` needs into over a hundred files.
// With every lazily loaded module importing the engine, it stays in a few.
const ENGINE = ['src/project/load.ts', 'src/run/execute.ts', 'src/features/summary/render.ts'];

function loadSources(suffixFor = () => '') {
  const load = ({ path }) => ({ contents: withDirectImports(path) + suffixFor(path), loader: 'ts' });
  return { name: 'load-sources', setup: ({ onLoad }) => onLoad({ filter: /\.ts$/ }, load) };
}

async function buildLibrary() {
  const { metafile } = await build({ ...libraryOptions, plugins: [useJoined, loadSources()], write: false });
  const engine = new Set(ENGINE);
  for (const file of engine) {
    for (const { kind, path } of metafile.inputs[file]?.imports ?? [])
      if (kind === 'import-statement') engine.add(path);
  }
  const lazy = Object.values(metafile.inputs)
    .flatMap(({ imports }) => imports)
    // In a part of the engine the import would be a cycle, which changes the order of evaluation.
    .filter(({ kind, path }) => kind === 'dynamic-import' && !engine.has(path))
    .map(({ path }) => resolve(path));
  const engineImports = ENGINE.map((path) => `import ${JSON.stringify(resolve(path))};`).join('');
  const keepEngineTogether = loadSources((path) => (lazy.includes(path) ? engineImports : ''));
  const built = await build({ ...libraryOptions, plugins: [useJoined, keepEngineTogether], write: false });
  for (const { path, text } of built.outputFiles) {
    writeFileSync(path, withStableShapes(text), { mode: text.startsWith('#!') ? 0o755 : undefined });
  }
  return built;
}

const IN_PAGE = ['preact', 'marked'];

// The page spells figures with functions from modules that also serve the terminal. What it does not call is dropped,
// with the packages and parts of Node that it would need.
const onlyWhatIsCalled = {
  name: 'only-what-is-called',
  setup({ onResolve }) {
    onResolve({ filter: /^\..*\.ts$/ }, ({ resolveDir, path }) => ({
      path: join(resolveDir, path),
      sideEffects: false,
    }));
    onResolve({ filter: /^[^.]/ }, ({ kind, path }) =>
      kind === 'entry-point' || IN_PAGE.includes(path.split('/')[0])
        ? undefined
        : { external: true, sideEffects: false },
    );
  },
};

// The page gets text that is masked already, so a cut there has no secret to find.
const withoutSecretSearch = {
  name: 'without-secret-search',
  setup({ onLoad }) {
    onLoad({ filter: /redact[\\/]cut\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(
        /^import .* from '\.\/secrets\.ts';$/m,
        "const findSecrets = () => [], REMOVED = '';",
      ),
      loader: 'ts',
    }));
  },
};

const page = build({
  entryPoints: { app: 'src/viewer/app/main.tsx', style: 'src/viewer/app/style.css' },
  outdir: 'dist/viewer',
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['chrome123', 'firefox120', 'safari17.5'],
  plugins: [onlyWhatIsCalled, withoutSecretSearch],
  metafile: true,
  banner: { js: `/*! Includes:\n\n${IN_PAGE.map((name) => noticeOf(join('node_modules', name))).join('\n\n')}*/` },
  logLevel: 'warning',
});

const [pageBuild, ...nodeBuilds] = await Promise.all([page, buildLibrary(), joined]);
const [needed] = pageBuild.metafile.outputs['dist/viewer/app.js'].imports;
if (needed) throw new Error(`The viewer's page calls code that needs ${needed.path}, which a browser lacks.`);

const inputs = nodeBuilds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const bundled = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', [...bundled].sort().map(noticeOf).join('\n\n'));

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
  const texts = files.map((file) => readFileSync(join(folder, file), 'utf8'));
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

if (forPackage) execSync('npx tsc && node scripts/schemas.mjs', { stdio: 'inherit' });
