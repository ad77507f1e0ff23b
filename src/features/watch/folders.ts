import { type FSWatcher, readdirSync, statSync, watch } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isSystemError } from '../../util/errors.ts';

const SKIPPED = /^(?:\..*|node_modules|site-packages|venv|__pycache__|coverage)$/;
const MAX_FOLDERS = 2000;

/**
 * Reports the paths that change in some folders. Folders are watched, and not files, because many editors save by
 * replacing the file. Node's recursive mode would go into node_modules.
 */
export class FolderWatcher {
  readonly #watchers = new Map<string, { watcher: FSWatcher; isTree: boolean }>();
  readonly #onChange: (path: string) => void;
  readonly #onWarning: (message: string) => void;

  constructor(onChange: (path: string) => void, onWarning: (message: string) => void) {
    this.#onChange = onChange;
    this.#onWarning = onWarning;
  }

  /** With the folders below it, also those that are made later. Gives the files that it found. */
  addTree(top: string): string[] {
    const files: string[] = [];
    const folders = [top];
    for (const folder of folders) {
      if (this.#watchers.size >= MAX_FOLDERS) {
        this.#onWarning(`Only ${MAX_FOLDERS} folders are watched, and those that hold a file which the last run used.`);
        break;
      }
      this.#attempt(() => {
        this.#open(folder, true);
        for (const entry of readdirSync(folder, { withFileTypes: true })) {
          if (!entry.isDirectory()) files.push(join(folder, entry.name));
          else if (!SKIPPED.test(entry.name)) folders.push(join(folder, entry.name));
        }
      });
    }
    return files;
  }

  add(folder: string): void {
    this.#attempt(() => this.#open(folder, false));
  }

  close(): void {
    for (const { watcher } of this.#watchers.values()) watcher.close();
  }

  #open(folder: string, isTree: boolean): void {
    if (this.#watchers.has(folder)) return;
    const watcher = watch(folder, (event, name) => {
      const path = join(folder, name ?? '');
      if (event === 'rename') this.#attempt(() => this.#follow(path));
      this.#onChange(path);
    });
    watcher.on('error', () => this.#forget(folder));
    this.#watchers.set(folder, { watcher, isTree });
  }

  /** A folder that was removed and made again, as by a checkout, is another one to the system. */
  #follow(path: string): void {
    const wasWatched = this.#watchers.has(path);
    if (wasWatched) this.#forget(path);
    const isWanted = wasWatched || (this.#watchers.get(dirname(path))?.isTree && !SKIPPED.test(basename(path)));
    if (isWanted && statSync(path).isDirectory()) for (const file of this.addTree(path)) this.#onChange(file);
  }

  #forget(folder: string): void {
    for (const [path, { watcher }] of this.#watchers) {
      if (!join(path, '/').startsWith(join(folder, '/'))) continue;
      watcher.close();
      this.#watchers.delete(path);
    }
  }

  #attempt(work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!isSystemError(error)) throw error;
      if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR')
        this.#onWarning(`A folder cannot be watched: ${error.message}`);
    }
  }
}
