import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Recording } from '../cassette/recording.ts';
import { declaredPersonalFields } from '../config/project-file.ts';
import type { ConversationRecord } from '../record/record.ts';
import type { Scenario, SuiteEntry } from '../scenario/scenario.ts';
import { checkFormat, parseStored } from '../util/files.ts';
import type { JsonObject } from '../util/json.ts';
import { currentProject, inProject } from '../util/project-scope.ts';
import { LineReader, readLines } from './lines.ts';
import { isLocked } from './lock.ts';
import { RUN_FILES, RUN_FORMAT, type RunManifest } from './manifest.ts';
import { migrateRecord, migrateResult } from './migrate.ts';
import { conversationKey, createDeduplicator, passedOf, type Result } from './result.ts';
import { type PersonalLine, RunMasks } from './run-masks.ts';
import { withReads } from './sources.ts';
import { original, originalState } from './withheld.ts';

export interface JournalLine {
  scenario: string;
  recording: Recording;
}

/** A run on disk. Each file is read when it is first needed; open the run again to see what was added since. */
export class StoredRun {
  readonly folder: string;
  readonly manifest: RunManifest;
  #scenarios: ReadonlyMap<string, SuiteEntry> | undefined;
  #results: readonly Result[] | undefined;
  #loadedFields: string[] | undefined;
  #loadedMasks: RunMasks | undefined;
  #only: { scenario: string; whole: StoredRun } | undefined;
  readonly #conversations: LineReader;
  readonly #replaced: Result[] = [];

  /** `scenarios` spares a caller that has just stored them from reading them back. */
  constructor(folder: string, scenarios?: ReadonlyMap<string, SuiteEntry>) {
    const file = join(folder, RUN_FILES.manifest);
    this.folder = folder;
    this.manifest = parseStored(readFileSync(file, 'utf8'), file);
    checkFormat(this.manifest, RUN_FORMAT, file);
    if (this.manifest.status === 'running' && !isLocked(folder)) this.manifest.status = 'interrupted';
    if (!this.manifest.finished)
      this.manifest.sources &&= withReads(this.manifest.sources, readLines(this.#path('reads')));
    this.#scenarios = scenarios;
    this.#conversations = new LineReader(this.#path('conversations'));
  }

  get id(): string {
    return this.manifest.id;
  }

  /** The project's folder, where its labels, baselines and noise floors are. */
  get root(): string {
    return join(this.folder, '../../..');
  }

  /** The run as if it had only this scenario. The others are not parsed, so many large runs can be looked through. */
  narrowedTo(scenario: string): StoredRun {
    const narrowed = new StoredRun(this.folder);
    narrowed.#only = { scenario, whole: this };
    return narrowed;
  }

  /** The scenarios as they were when it ran, by id and in suite order. Logs of real conversations have none. */
  scenarios(): ReadonlyMap<string, SuiteEntry> {
    if (this.#scenarios) return this.#scenarios;
    const entries = new Map<string, SuiteEntry>();
    for (const entry of this.#lines<SuiteEntry>('scenarios', ({ scenario }) => scenario.id))
      entries.set(
        entry.scenario.id,
        this.#inProject(() => original(entry)),
      );
    this.#scenarios = entries;
    return entries;
  }

  /** In scenario order. Where a resumed run repeated a conversation, the later result counts. */
  results(): readonly Result[] {
    if (this.#results) return this.#results;
    const latest = new Map<string, Result>();
    const deduplicate = createDeduplicator();
    const order = new Map([...this.scenarios().keys()].map((id, index) => [id, index]));
    // A later conversation may have shown that a value in an earlier one's reasons is personal.
    const masks = existsSync(this.#path('private')) || this.#laterFields.length > 0 ? this.#masks : undefined;
    for (const line of this.#lines<Result>('results', ({ scenario }) => scenario)) {
      const stored = migrateResult(line);
      const result = masks ? this.#inProject(() => masks.shownResult(stored)) : stored;
      const key = conversationKey(result);
      // A withdrawn result repeats the record whose place it takes, which must not count as a further try.
      const earlier = result.error_code === 'withdrawn' ? undefined : latest.get(key);
      // What an agent did after its conversation was over is stored later, and does not replace its verdict.
      if (earlier && passedOf(earlier) !== null && passedOf(result) === null) {
        this.#replaced.push(result);
        continue;
      }
      if (earlier) this.#replaced.push(earlier);
      latest.set(key, deduplicate(result));
      if (!order.has(result.scenario)) order.set(result.scenario, order.size);
    }
    const place = ({ scenario }: Result): number => order.get(scenario) ?? 0;
    this.#results = [...latest.values()].sort((a, b) => place(a) - place(b) || a.replicate - b.replicate);
    return this.#results;
  }

  /** The unscored results whose conversation has another result that counts. */
  replacedResults(): readonly Result[] {
    this.results();
    return this.#replaced;
  }

  /** As it was, with its credentials and personal values. Use `publishable` for anything shown or written. */
  conversation(result: Result): ConversationRecord {
    const stored = this.storedConversation(result);
    return stored.withheld ? migrateRecord(this.#inProject(() => original(stored))) : stored;
  }

  /** Without its credentials, and so the same on every machine. */
  storedConversation(result: Result): ConversationRecord {
    return migrateRecord(this.#conversations.at(result.at));
  }

  /** The conversation with its credentials and personal values masked. */
  publishable(result: Result): ConversationRecord {
    return this.#inProject(() => this.#masks.shownRecord(this.storedConversation(result)));
  }

  publishableScenario(id: string): Scenario | undefined {
    const scenario = this.scenarios().get(id)?.scenario;
    return scenario && this.#inProject(() => this.#masks.shownScenario(scenario));
  }

  /** The fixtures' state before any conversation. */
  initialState(): JsonObject {
    const file = this.#path('state');
    return existsSync(file) ? this.#inProject(() => originalState(parseStored(readFileSync(file, 'utf8'), file))) : {};
  }

  /** The replies that an unfinished run has paid for. */
  journal(): Iterable<JournalLine> {
    return readLines(this.#path('recordings'));
  }

  /** Personal fields that the project declares and the run did not know of: it was imported, or is older. */
  get #laterFields(): string[] {
    this.#loadedFields ??= declaredPersonalFields(this.root).filter(
      (field) => !this.manifest.personal_fields?.includes(field),
    );
    return this.#loadedFields;
  }

  get #masks(): RunMasks {
    // Any scenario may show that a value is personal.
    if (this.#only) return this.#only.whole.#masks;
    if (this.#loadedMasks) return this.#loadedMasks;
    const fields = [...(this.manifest.personal_fields ?? []), ...this.#laterFields];
    const masks = new RunMasks(fields, readLines<PersonalLine>(this.#path('private')));
    if (this.#laterFields.length > 0) {
      masks.learnRun(this.initialState(), this.scenarios().values(), readLines(this.#path('conversations')));
    }
    this.#loadedMasks = masks;
    return masks;
  }

  /** A project that reads another's run is not given that one's secrets, since it would not mask them. */
  #inProject<T>(read: () => T): T {
    return currentProject() ? read() : inProject(this.root, read);
  }

  *#lines<Line>(file: keyof typeof RUN_FILES, scenarioOf: (line: Line) => string): Generator<Line> {
    const only = this.#only?.scenario;
    for (const line of readLines<Line>(this.#path(file), only && JSON.stringify(only))) {
      if (only === undefined || scenarioOf(line) === only) yield line;
    }
  }

  #path(file: keyof typeof RUN_FILES): string {
    return join(this.folder, RUN_FILES[file]);
  }
}
