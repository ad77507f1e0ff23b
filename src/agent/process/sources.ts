import { resolve } from 'node:path';
import { globLibrary } from '../../config/libraries.ts';
import { InputError } from '../../util/errors.ts';
import { unobserved } from '../../util/files.ts';
import { counted } from '../../util/text.ts';
import type { ProcessConfig } from './config.ts';

export const CODE_EXTENSIONS = 'py js mjs cjs jsx ts mts tsx go rb java kt cs rs php ex sh'.split(' ');
const TEXT = '{md,txt,json,yaml,yml}';
const USUAL_SOURCES = [
  `**/*.{${CODE_EXTENSIONS},j2,jinja,jinja2,prompt}`,
  `**/*{prompt,instruction,policy}*.${TEXT}`,
  `**/{prompts,instructions}/**/*.${TEXT}`,
];
export const NOT_SOURCES = [
  '**/{node_modules,site-packages,venv,env,vendor,dist,build,target,coverage,test,tests,__tests__}/**',
  '**/{test_*,*_test,*.test,*.spec,user-prompts}.*',
  // Sparring's own files may have "policy" or "prompt" in their names, as baselines/new-prompt.json has.
  '**/{baselines,noise,scenarios,drafts}/**/*.{json,yaml,yml}',
];
const MAX_FILES = 5000;

/** The files that stand for a started agent. Nothing shows what another process loads, so they go by their names. */
export function listSourceFiles({ cwd = '.', sources }: ProcessConfig, root: string): string[] {
  const options = { cwd: resolve(root, cwd), absolute: true, followSymbolicLinks: false, caseSensitiveMatch: false };
  const files = unobserved(() =>
    globLibrary().globSync(sources ?? USUAL_SOURCES, { ...options, ignore: sources ? [] : NOT_SOURCES }),
  );
  if (sources && files.length === 0) throw new InputError(`No file matches sources: ${sources.join(', ')}.`);
  if (files.length <= MAX_FILES) return files.sort();
  throw new InputError(`The agent's folder has over ${counted(MAX_FILES, 'source file')}. Name its own in sources.`);
}
