import { execSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });

// A few chunks load several times faster than one file per module, and each command loads only its own.
const library = build({
  entryPoints: { index: 'src/index.ts', cli: 'src/cli/main.ts', vitest: 'src/vitest.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  packages: 'external',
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

const [{ metafile }] = await Promise.all([page, library]);
const [needed] = metafile.outputs['dist/viewer/app.js'].imports;
if (needed) throw new Error(`The viewer's page calls code that needs ${needed.path}, which a browser lacks.`);

if (process.argv.includes('--types')) {
  execSync('npx tsc', { stdio: 'inherit' });
  if (existsSync('scripts/schemas.mjs')) execSync('node scripts/schemas.mjs', { stdio: 'inherit' });
}
