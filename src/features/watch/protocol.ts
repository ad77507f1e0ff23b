import type { Amount } from '../../run/budget/guard.ts';
import type { Outcomes } from './outcomes.ts';

export const WORKER_VARIABLE = 'SPARRING_WATCH_WORKER';

/** What the watcher tells a worker, once. */
export interface RunRequest {
  /** The files that changed, for the heading. */
  changed: string[];
  /** Of the last run that finished. Absent before the first. */
  previous?: Outcomes;
  /** Set when no changed file is known to matter: there is no run, and nothing is printed, if the state is still this. */
  unlessState?: string;
  /** By the earlier runs, which share the limits. */
  spent: Amount;
}

export type WorkerMessage =
  | { type: 'ready' }
  /** `state` is a digest of the agent, the scenarios and the checks, or of the error that they gave. */
  | { type: 'started'; state: string; inputs: string[] }
  /** The project's own code is about to write this file. */
  | { type: 'writes'; path: string }
  | { type: 'spent'; spent: Amount; isExhausted: boolean }
  /** These `inputs` are complete: they have the data that the run read, and no file that it wrote. */
  | { type: 'finished'; inputs: string[]; outcomes: Outcomes }
  | { type: 'failed'; state: string };
