import { existsSync } from 'node:fs';
import { dirname, join, posix, relative } from 'node:path';
import { readDocuments } from '../../../config/document.ts';
import { readText } from '../../../config/text.ts';
import { asFields, type Fields } from '../../../wire/fields.ts';

/** A step of a workflow, in GitHub's own keys. */
export type Step = Record<string, unknown>;

/** The git repository around a project. Paths are from its top, with forward slashes, as a workflow has them. */
export class Repository {
  readonly top: string;
  readonly isGit: boolean;

  constructor(root: string) {
    let folder = root;
    while (!existsSync(join(folder, '.git')) && folder !== dirname(folder)) folder = dirname(folder);
    this.isGit = existsSync(join(folder, '.git'));
    this.top = this.isGit ? folder : root;
  }

  pathOf(absolute: string): string {
    return relative(this.top, absolute).replaceAll('\\', '/') || '.';
  }

  has(path: string): boolean {
    return existsSync(join(this.top, path));
  }

  /** Empty when there is no such file. */
  text(path: string | undefined): string {
    return path && this.has(path) ? readText(join(this.top, path), path) : '';
  }

  json(path: string): Fields {
    return asFields(readDocuments(join(this.top, path), path)[0]?.value);
  }

  /** The files of these names in `folder` and those above it, the nearest first. */
  above(folder: string, names: readonly string[]): string[] {
    const here = names.map((name) => posix.join(folder, name)).filter((path) => this.has(path));
    return folder === '.' || folder.startsWith('..') ? here : [...here, ...this.above(posix.dirname(folder), names)];
  }
}

export function runIn(folder: string, ...commands: string[]): Step {
  return { run: commands.join('\n'), 'working-directory': folder === '.' ? undefined : folder };
}
