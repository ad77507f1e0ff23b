import { problemAt } from '../config/document.ts';
import { digestText } from '../util/digest.ts';
import { InputError, type Problem } from '../util/errors.ts';
import { scenarioDigest } from './canonical.ts';
import { findFiles } from './files.ts';
import { type Inspect, parseScenario } from './parse.ts';
import type { Suite, SuiteEntry } from './scenario.ts';
import { readSources, type ScenarioSource, sourcesIn } from './sources.ts';

/** Past this, a fault is being repeated, and more of it would only delay the message. */
const MAX_PROBLEMS = 200;

export interface LoadOptions {
  /** Finds problems that depend on the project, such as an unknown checker. They are reported with the others. */
  inspect?: Inspect;
  /** Absolute paths of files and folders that folders and globs pass over. */
  ignore?: readonly string[];
}

/** Loads files, folders and globs, relative to `root`. Throws one `InputError` with the problems of all files. */
export async function loadSuite(patterns: readonly string[], root: string, options: LoadOptions = {}): Promise<Suite> {
  const { files, problems } = await findFiles(patterns, root, options.ignore ?? []);
  const builder = new SuiteBuilder(problems, options.inspect);
  for (const file of files) {
    if (builder.isFull) break;
    try {
      if (builder.add(await sourcesIn(file), file.name) > 0 || files.length === 1) continue;
      // A file that was emptied by accident would otherwise take its scenarios out of every rate unnoticed.
      problems.push({ file: file.name, message: 'There are no scenarios in this file. Restore them, or delete it.' });
    } catch (error) {
      builder.note(error);
    }
  }
  return builder.finish(`There are no scenarios in ${patterns.join(', ') || 'the project'}.`);
}

/** A suite of scenarios in memory, written as they would be in a file. */
export function buildSuite(scenarios: readonly unknown[], options: Pick<LoadOptions, 'inspect'> = {}): Suite {
  const builder = new SuiteBuilder([], options.inspect);
  builder.add(readSources(scenarios, 'scenarios'), 'scenarios');
  return builder.finish('The list of scenarios is empty.');
}

/** The digest of a suite with these entries, whatever their order. */
export function suiteDigest(entries: readonly Pick<SuiteEntry, 'digest'>[]): string {
  const digests = entries.map(({ digest }) => digest);
  return digestText(digests.sort().join());
}

class SuiteBuilder {
  readonly #entries = new Map<string, SuiteEntry>();
  readonly #problems: Problem[];
  readonly #inspect: Inspect | undefined;

  constructor(problems: Problem[], inspect: Inspect | undefined) {
    this.#problems = problems;
    this.#inspect = inspect;
  }

  get isFull(): boolean {
    return this.#problems.length > MAX_PROBLEMS;
  }

  /** Returns how many were read, valid or not. */
  add(sources: Iterable<ScenarioSource>, file: string): number {
    let count = 0;
    for (const source of sources) {
      if (this.isFull) break;
      count++;
      try {
        this.#addOne(source, file);
      } catch (error) {
        this.note(error);
      }
    }
    return count;
  }

  note(error: unknown): void {
    if (!(error instanceof InputError)) throw error;
    this.#problems.push(...error.problems.slice(0, MAX_PROBLEMS + 1));
  }

  finish(whenEmpty: string): Suite {
    const problems = this.#problems.slice(0, MAX_PROBLEMS);
    if (this.isFull) problems.push({ message: `These are the first ${MAX_PROBLEMS} problems. There are more.` });
    if (problems.length > 0) throw new InputError(problems);
    if (this.#entries.size === 0) throw new InputError(`${whenEmpty} Add one with an id, a persona and a goal.`);
    const entries = [...this.#entries.values()];
    return { entries, digest: suiteDigest(entries) };
  }

  #addOne({ read, line }: ScenarioSource, file: string): void {
    const document = read();
    const { scenario, problems } = parseScenario(document, this.#inspect);
    const first = scenario && this.#entries.get(scenario.id);
    if (first) {
      const place = first.line ? `${first.file}:${first.line}` : first.file;
      problems.push(problemAt(document, ['id'], `"${scenario.id}" is already used in ${place}. Choose another id.`));
    } else if (scenario) {
      this.#entries.set(scenario.id, { scenario, digest: scenarioDigest(scenario), file, line });
    }
    if (problems.length > 0) throw new InputError(problems);
  }
}
