import { execSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const forPackage = process.argv.includes('--types');

// Types and schemas take seconds, so a build for tests leaves them as they are.
mkdirSync('dist', { recursive: true });
for (const name of readdirSync('dist')) {
  if (forPackage || !['types', 'schemas'].includes(name)) rmSync(join('dist', name), { recursive: true });
}

// A few chunks load several times faster than one file per module, and each command loads only its own.
const library = build({
  entryPoints: { index: 'src/index.ts', agent: 'src/agent.ts', cli: 'src/cli/main.ts', vitest: 'src/vitest.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // The rest is bundled: the spreadsheet packages install 9 MB, of which a few hundred kB are used.
  external: Object.keys({ ...dependencies, ...peerDependencies }),
  metafile: true,
  logLevel: 'warning',
});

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
      kind === 'entry-point' || path.startsWith('preact') ? undefined : { external: true, sideEffects: false },
    );
  },
};

const page = build({
  entryPoints: { app: 'src/viewer/app/main.tsx', style: 'src/viewer/app/style.css' },
  outdir: 'dist/viewer',
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['chrome123', 'firefox120', 'safari17.5'],
  plugins: [onlyWhatIsCalled],
  metafile: true,
  banner: { js: `/*! Includes Preact.\n\n${readFileSync('node_modules/preact/LICENSE', 'utf8')}*/` },
  logLevel: 'warning',
});

const [pageBuild, libraryBuild] = await Promise.all([page, library]);
const [needed] = pageBuild.metafile.outputs['dist/viewer/app.js'].imports;
if (needed) throw new Error(`The viewer's page calls code that needs ${needed.path}, which a browser lacks.`);

const inputs = Object.keys(libraryBuild.metafile.inputs);
const bundled = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', [...bundled].sort().map(noticeOf).join('\n\n'));

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
  const texts = files.map((file) => readFileSync(join(folder, file), 'utf8'));
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

if (forPackage) execSync('npx tsc && node scripts/schemas.mjs', { stdio: 'inherit' });
