import { execSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });

// A few chunks load several times faster than one file per module, and each command loads only its own.
await build({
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

if (process.argv.includes('--types')) {
  execSync('npx tsc', { stdio: 'inherit' });
  if (existsSync('scripts/schemas.mjs')) execSync('node scripts/schemas.mjs', { stdio: 'inherit' });
}
