import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

/** The path of a file in the package's build. */
export function builtFile(name: string): string {
  return join(dirname(createRequire(import.meta.url).resolve('sparring/package.json')), 'dist', name);
}
