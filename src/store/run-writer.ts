import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Assessment } from '../engine/run-job.ts';
import type { ConversationRecord } from '../record/record.ts';
import { mergeReported, type ReportedModels } from '../record/reported-models.ts';
import { stringifySafely } from '../redact/secrets.ts';
import type { SuiteEntry } from '../scenario/scenario.ts';
import { addRemedy, replaceFile } from '../util/files.ts';
import type { JsonObject } from '../util/json.ts';
import { LineWriter, readLines } from './lines.ts';
import { lock, unlock } from './lock.ts';
import { RUN_FILES, RUN_FORMAT, type RunManifest } from './manifest.ts';
import { passedOf, type Result, toResult } from './result.ts';
import { type PersonalLine, RunMasks } from './run-masks.ts';
import { runsFolder } from './runs.ts';
import { type DataRead, withReads } from './sources.ts';
import { makeStoreFolder } from './store-folder.ts';
import { type JournalLine, StoredRun } from './stored-run.ts';

export type NewRun = Omit<RunManifest, 'format' | 'version' | 'id' | 'created' | 'status'>;

/** In the order in which they are flushed: a result must not reach the disk before its record or its private values. */
const LINE_FILES = ['private', 'scenarios', 'conversations', 'results', 'recordings', 'reads'] as const;
type LineFile = (typeof LINE_FILES)[number];
const BATCH_BYTES = 1 << 16;

/** Writes a run as it goes. A conversation counts once its result is written, which is after its record. */
export class RunWriter {
  readonly folder: string;
  readonly manifest: RunManifest;
  readonly totals = { scored: 0, passed: 0 };
  /** For conversations that cost nothing to store again. A crash may then lose the last few. */
  writesInBatches = false;
  readonly #reads: DataRead[] = [];
  readonly #masks: RunMasks;
  readonly #reported = new Map<string, ReportedModels>();
  readonly #writers: Partial<Record<LineFile, LineWriter>> = {};

  private constructor(folder: string, manifest: RunManifest) {
    lock(folder);
    this.folder = folder;
    // A run that is resumed, rescored or merged comes with the manifest of one that may be of an older version.
    this.manifest = { ...manifest, ...RUN_FORMAT };
    const known = readLines<PersonalLine>(join(folder, RUN_FILES.private));
    this.#masks = new RunMasks(manifest.personal_fields, known, (line) => this.#append('private', line));
  }

  static create(root: string, run: NewRun, entries: Iterable<SuiteEntry> = [], state: JsonObject = {}): RunWriter {
    const { id, created, folder } = createRunFolder(root, run.suite_digest);
    const writer = new RunWriter(folder, { ...RUN_FORMAT, id, created, status: 'running', ...run });
    const storedState = JSON.stringify(writer.#masks.storedState(state));
    for (const entry of entries) writer.addScenario(entry);
    if (Object.keys(state).length > 0) writeFileSync(join(folder, RUN_FILES.state), storedState);
    // The run exists once its manifest does, so a resumed run never lacks a scenario.
    writer.flush();
    writer.#saveManifest();
    return writer;
  }

  /** To add to a run. Only conversations that it has not scored may be added. */
  static reopen(run: StoredRun): RunWriter {
    const { finished: _finished, stopped_because: _reason, totals: _totals, ...manifest } = run.manifest;
    const writer = new RunWriter(run.folder, { ...manifest, status: 'running' });
    writer.#masks.learn(run.initialState());
    for (const result of run.results()) writer.#tally(result);
    writer.#saveManifest();
    return writer;
  }

  /** The line is safe from a crash after the next `flush`. */
  addScenario(entry: SuiteEntry): void {
    this.#append('scenarios', this.#masks.storedEntry(entry), undefined, true);
  }

  add(record: ConversationRecord, assessment: Assessment): Result {
    const json = JSON.stringify(record);
    const stored = this.#masks.storedRecord(record, json);
    const at = this.#append('conversations', stored, stored === record ? json : undefined);
    const result = this.#masks.shownResult(toResult(record, assessment, at));
    this.#append('results', result);
    this.#tally(result);
    return result;
  }

  /** Puts an unscored record, whose `error_code` is `withdrawn`, in the place of an earlier result. */
  withdraw(earlier: Result, record: ConversationRecord, verdict: Assessment['verdict']): void {
    const { usage, saved, cassette, reported_models } = earlier;
    this.add(record, { verdict, usage, saved, cassette, reported_models });
    if (passedOf(earlier) !== null) this.totals.scored--;
    if (passedOf(earlier)) this.totals.passed--;
  }

  /** The run as far as it has been written. */
  read(): StoredRun {
    this.flush();
    return new StoredRun(this.folder);
  }

  /** The line is safe from a crash after the next `flush`. */
  journal(line: JournalLine): void {
    // A call that nobody waited for can outlast the run, whose descriptors may belong to other files by then.
    if (!this.manifest.finished) this.#append('recordings', line, undefined, true);
  }

  flush(): void {
    for (const file of LINE_FILES) this.#writers[file]?.flush();
  }

  /** Stored at once, so that a run that is killed still says what its agent had read. */
  addRead(read: DataRead): void {
    if (this.manifest.finished) return;
    this.#reads.push(read);
    this.#append('reads', read);
  }

  /** `changes` are facts that were not known at the start. Without a status, it follows from what was scored. */
  finish(changes: Partial<RunManifest> = {}, scenarios?: ReadonlyMap<string, SuiteEntry>): StoredRun {
    this.flush();
    for (const writer of Object.values(this.#writers)) writer.close();
    Object.assign(this.manifest, changes, { finished: new Date().toISOString(), totals: this.totals });
    this.manifest.reported_models = mergeReported(...this.#reported.values());
    this.manifest.stopped_because &&= this.#masks.shown(this.manifest.stopped_because);
    this.manifest.sources &&= withReads(this.manifest.sources, this.#reads);
    this.manifest.status = changes.status ?? (this.totals.scored === this.manifest.planned ? 'complete' : 'incomplete');
    try {
      this.#saveManifest();
    } finally {
      unlock(this.folder);
    }
    rmSync(join(this.folder, RUN_FILES.reads), { force: true });
    // The journal serves to resume, and to carry a shard's recordings to the merge.
    const { status, selection } = this.manifest;
    if (status === 'complete' && !selection?.shard) rmSync(join(this.folder, RUN_FILES.recordings), { force: true });
    return new StoredRun(this.folder, scenarios);
  }

  /** Removes a run that turned out to be empty. */
  discard(): void {
    for (const writer of Object.values(this.#writers)) writer.close();
    rmSync(this.folder, { recursive: true });
  }

  #tally(result: Result): void {
    if (result.reported_models) this.#reported.set(JSON.stringify(result.reported_models), result.reported_models);
    if (passedOf(result) !== null) this.totals.scored++;
    if (passedOf(result)) this.totals.passed++;
  }

  #append(file: LineFile, value: unknown, json = JSON.stringify(value), mayWait = this.writesInBatches): Result['at'] {
    this.#writers[file] ??= new LineWriter(join(this.folder, RUN_FILES[file]));
    const at = this.#writers[file].append(json);
    if (!mayWait || this.#writers[file].pendingBytes > BATCH_BYTES) this.flush();
    return at;
  }

  #saveManifest(): void {
    // The keys of `sources` name files and packages, such as next-auth, and not fields that hold credentials.
    const manifest = { ...JSON.parse(stringifySafely(this.manifest)), sources: this.manifest.sources };
    replaceFile(join(this.folder, RUN_FILES.manifest), `${JSON.stringify(manifest, null, 2)}\n`);
  }
}

/** The id is the time in UTC, to the millisecond, then the suite's digest. */
function createRunFolder(root: string, suiteDigest: string): { id: string; created: string; folder: string } {
  for (let time = Date.now(); ; time++) {
    const created = new Date(time).toISOString();
    const id = `${created.replace(/[-:Z]/g, '').replace(/[T.]/g, '-')}-${suiteDigest}`;
    const folder = join(runsFolder(root), id);
    try {
      makeStoreFolder(root, 'runs');
      mkdirSync(folder);
      return { id, created, folder };
    } catch (error) {
      if (!existsSync(folder)) throw addRemedy(error, runsFolder(root));
    }
  }
}
