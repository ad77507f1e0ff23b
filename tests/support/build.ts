import { execFileSync } from 'node:child_process';

/** End-to-end tests run the built CLI, as users do. */
export default function build() {
  execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
}
