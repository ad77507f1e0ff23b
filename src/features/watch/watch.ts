import { realpathSync, statSync } from 'node:fs';
import { dirname, extname, relative } from 'node:path';
import { findProjectRoot } from '../../command/command.ts';
import { EXIT } from '../../command/exit.ts';
import { interruption } from '../../command/interrupt.ts';
import { note, warn } from '../../command/output.ts';
import type { RunningFlags } from '../../command/run-options.ts';
import { projectFileIn } from '../../config/project-file.ts';
import { loadProject } from '../../project/load.ts';
import { type Amount, NOTHING } from '../../run/budget/guard.ts';
import { onAbort } from '../../util/async.ts';
import { type Change, ChangeFilter } from './changes.ts';
import { FolderWatcher } from './folders.ts';
import type { Outcomes } from './outcomes.ts';
import type { WorkerMessage } from './protocol.ts';
import { WorkerProcess } from './worker-process.ts';

/** An editor's save is several events, and a checkout many. */
const QUIET_MS = 30;

/** Runs the suite now and after each change, until Ctrl-C or until a limit is spent. Gives the exit code. */
export async function watchProject(flags: RunningFlags): Promise<number> {
  const root = findProjectRoot(flags);
  // With no project file there is nothing to wait for, and loading says how to make one.
  if (!projectFileIn(root) && !(flags.project && statSync(flags.project, { throwIfNoEntry: false })?.isFile()))
    await loadProject(root);
  return new Watcher(realpathSync(root), interruption()).run();
}

/** Decides when to run. It loads none of the project's code, so nothing in that can end it. */
class Watcher {
  readonly #signal: AbortSignal;
  readonly #filter = new ChangeFilter((path) => warn(`Each run changes ${shown(path)}, so that starts no new one.`));
  readonly #folders = new FolderWatcher((path) => this.#onEvent(path), warn);
  readonly #events = new Set<string>();
  readonly #pending = new Map<string, Change>();
  #quiet: NodeJS.Timeout | undefined;
  #wake: () => void = () => {};
  #running: WorkerProcess | undefined;
  #next = new WorkerProcess();
  #previous: Outcomes | undefined;
  /** What the last worker found. Absent while that is not known, or while its run is still owed. */
  #state: string | undefined;
  #spent: Amount = NOTHING;
  #isExhausted = false;

  constructor(root: string, signal: AbortSignal) {
    this.#signal = signal;
    this.#folders.addTree(root);
  }

  async run(): Promise<number> {
    onAbort(this.#signal, () => {
      void this.#running?.stop();
      this.#wake();
    });
    do {
      await this.#runOnce();
      if (this.#isExhausted) break;
      while (this.#pending.size === 0 && !this.#signal.aborted) await new Promise<void>((wake) => (this.#wake = wake));
    } while (!this.#signal.aborted);
    this.#folders.close();
    await this.#next.stop();
    return this.#signal.aborted ? EXIT.interrupted : EXIT.insufficient;
  }

  async #runOnce(): Promise<void> {
    const changes = [...this.#pending.values()];
    const inputs = changes.filter(({ isInput }) => isInput);
    this.#pending.clear();
    const worker = this.#next.hasEnded ? new WorkerProcess() : this.#next;
    this.#running = worker;
    this.#filter.startRun();
    const request = {
      changed: (inputs.length > 0 ? inputs : changes).map(({ path }) => shown(path)),
      unlessState: inputs.length > 0 ? undefined : this.#state,
      previous: this.#previous,
      spent: this.#spent,
    };
    worker.run(request, (message) => this.#onMessage(message));
    const ending = await worker.ended;
    this.#running = undefined;
    this.#next = new WorkerProcess();
    // The events of the worker's last writes may still be on their way.
    await new Promise(setImmediate);
    this.#readEvents();
    this.#filter.endRun();
    if (worker.wasStopped) this.#state = undefined;
    else if (ending !== 0) note(`The run's process ended unexpectedly (${ending}). Watching for changes.`);
  }

  #onMessage(message: WorkerMessage): void {
    if ('state' in message) this.#state = message.state;
    if ('inputs' in message) this.#setInputs(message.inputs, message.type === 'finished');
    if (message.type === 'finished') this.#previous = message.outcomes;
    if (message.type === 'writes') this.#filter.addOutput(message.path);
    if (message.type !== 'spent') return;
    this.#spent = { calls: this.#spent.calls + message.spent.calls, money: this.#spent.money + message.spent.money };
    this.#isExhausted = message.isExhausted;
  }

  #setInputs(inputs: readonly string[], isComplete: boolean): void {
    this.#readEvents();
    const paths = this.#filter.setInputs(inputs, { isComplete });
    // An input may be a folder whose names the agent reads.
    for (const path of paths)
      for (const folder of extname(path) ? [dirname(path)] : [dirname(path), path]) this.#folders.add(folder);
    // A file that changed during the run may turn out to be one that it had read, or one that it wrote.
    for (const change of this.#pending.values()) change.isInput = this.#filter.isInput(change.path);
  }

  #onEvent(path: string): void {
    this.#events.add(path);
    // Not put off by later events, or a log that is written all the time would hold every change back.
    this.#quiet ??= setTimeout(() => this.#readEvents(), QUIET_MS);
  }

  #readEvents(): void {
    clearTimeout(this.#quiet);
    this.#quiet = undefined;
    const changes = [...this.#events].flatMap((path) => this.#filter.read(path));
    this.#events.clear();
    for (const change of changes) this.#pending.set(change.path, change);
    if (changes.some(({ isUrgent }) => isUrgent)) void this.#running?.stop();
    if (changes.length > 0) this.#wake();
  }
}

function shown(path: string): string {
  return relative(process.cwd(), path) || '.';
}
