import { setImmediate } from 'node:timers/promises';
import { type Document, problemAt } from '../config/document.ts';
import { digestText } from '../util/digest.ts';
import { InputError } from '../util/errors.ts';
import { scenarioDigest } from './canonical.ts';
import { findFiles, type ScenarioFile } from './files.ts';
import { type Inspect, parseScenario } from './parse.ts';
import { importAdvice, peerFormatOf } from './peer-format.ts';
import { mergeRepeats } from './repeats.ts';
import type { Suite, SuiteEntry } from './scenario.ts';
import { readSources } from './sources.ts';

/** Past this, reading on would only delay the message. */
const MAX_PROBLEMS = 5000;
const MAX_LISTED = 200;
/** Timers get a turn after so many scenarios, among them the one that limits the heap's growth. */
const YIELD_EVERY = 500;

export interface LoadOptions {
  /** Finds problems that depend on the project, such as an unknown checker. They are reported with the others. */
  inspect?: Inspect;
  /** Absolute paths of files and folders that folders and globs pass over. */
  ignore?: readonly string[];
}

/** Loads files, folders and globs, relative to `root`. Throws one `InputError` with the problems of all files. */
export async function loadSuite(patterns: readonly string[], root: string, options: LoadOptions = {}): Promise<Suite> {
  const { files, problems } = await findFiles(patterns, root, options.ignore ?? []);
  const entries = new Map<string, SuiteEntry>();
  const isFull = (): boolean => problems.length > MAX_PROBLEMS;

  function note(error: unknown): void {
    if (!(error instanceof InputError)) throw error;
    problems.push(...error.problems.slice(0, MAX_PROBLEMS + 1));
  }

  function add(document: Document, file: string, line?: number): void {
    const { scenario, problems: found } = parseScenario(document, options.inspect);
    const first = scenario && entries.get(scenario.id);
    if (first) {
      const place = first.line ? `${first.file}:${first.line}` : first.file;
      found.push(problemAt(document, ['id'], `"${scenario.id}" is already used in ${place}. Choose another id.`));
    } else if (scenario) {
      entries.set(scenario.id, { scenario, digest: scenarioDigest(scenario), file, line });
    }
    if (found.length > 0) throw new InputError(found);
  }

  async function addAll(file: ScenarioFile): Promise<void> {
    let isEmpty = true;
    const before = { problems: problems.length, entries: entries.size };
    for (const { read, line } of await readSources(file)) {
      if (isFull()) return;
      isEmpty = false;
      try {
        const document = read();
        const peer = entries.size === before.entries ? peerFormatOf(document.value) : undefined;
        if (peer) {
          problems.splice(before.problems, Infinity, importAdvice(peer, file));
          return;
        }
        add(document, file.name, line);
        if (entries.size % YIELD_EVERY === 0) await setImmediate();
      } catch (error) {
        note(error);
      }
    }
    // A file that was emptied by accident would otherwise take its scenarios out of every rate unnoticed.
    const message = 'There are no scenarios in this file. Restore them, or delete it.';
    if (isEmpty && files.length > 1) problems.push({ file: file.name, message });
  }

  for (const file of files) if (!isFull()) await addAll(file).catch(note);
  if (problems.length > 0) {
    const merged = mergeRepeats(problems.slice(0, MAX_PROBLEMS));
    const more = isFull() || merged.length > MAX_LISTED ? [{ message: 'There are more problems than these.' }] : [];
    throw new InputError([...merged.slice(0, MAX_LISTED), ...more]);
  }
  if (entries.size === 0) {
    const where = patterns.join(', ') || 'the project';
    throw new InputError(`There are no scenarios in ${where}. Add one with an id, a persona and a goal.`);
  }
  const all = [...entries.values()];
  return { entries: all, digest: suiteDigest(all) };
}

/** The digest of a suite with these entries, whatever their order. */
export function suiteDigest(entries: readonly Pick<SuiteEntry, 'digest'>[]): string {
  const digests = entries.map(({ digest }) => digest);
  return digestText(digests.sort().join());
}
