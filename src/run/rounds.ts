import type { AgentAdapter } from '../agent/adapter.ts';
import type { Result } from '../store/result.ts';
import type { StoredRun } from '../store/stored-run.ts';
import { inProject } from '../util/project-scope.ts';
import { closeAdapter } from './close-adapter.ts';
import { execute } from './execute.ts';
import { localExecutor } from './executor.ts';
import { loadAgent } from './load-agent.ts';
import type { RunOptions } from './options.ts';
import type { ResolvedRun } from './resolve.ts';

/**
 * Runs of one agent, one after the other, that share its process and one wait for late calls. Each stays open until
 * `finish`, so that a late call still takes its conversation's verdict.
 */
export class Rounds {
  readonly #runs: Promise<StoredRun>[] = [];
  readonly #releases: (() => void)[] = [];
  #agent: { adapter: AgentAdapter; resolved: ResolvedRun } | undefined;
  #signal = new AbortController().signal;

  /** The results so far, any of which may yet be withdrawn. Undefined if the run was stopped. */
  play(resolved: ResolvedRun, options: RunOptions): Promise<Result[] | undefined> {
    options.budget?.checkRun(resolved);
    return inProject(resolved.project.root, async () => {
      const loaded = await loadAgent(resolved, this.#agent?.adapter);
      this.#agent = { adapter: loaded.adapter, resolved };
      const results: Result[] = [];
      const onResult: RunOptions['onResult'] = (result, ...rest) => {
        results.push(result);
        options.onResult?.(result, ...rest);
      };
      return new Promise((resolve, reject) => {
        const executor = localExecutor(loaded, ({ signal, stop }) => {
          this.#signal = signal;
          resolve(stop ? undefined : results);
          return new Promise<void>((release) => this.#releases.push(release));
        });
        const run = execute(loaded, { ...options, onResult }, executor);
        this.#runs.push(run);
        run.then(() => resolve(undefined), reject);
      });
    });
  }

  /** Waits for late calls and closes the agent. Gives the runs since the last `finish`, in order. */
  async finish(): Promise<StoredRun[]> {
    const [agent, runs] = [this.#agent, this.#runs.splice(0)];
    this.#agent = undefined;
    if (!agent) return [];
    const { adapter, resolved } = agent;
    return inProject(resolved.project.root, async () => {
      try {
        await adapter.settle?.(this.#signal);
      } finally {
        for (const release of this.#releases.splice(0)) release();
        await Promise.allSettled(runs);
        await closeAdapter(adapter, resolved.onWarning);
      }
      return Promise.all(runs);
    });
  }
}
