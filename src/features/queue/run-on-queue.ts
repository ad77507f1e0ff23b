import type { Project } from '../../project/project.ts';
import { runSuite } from '../../run/execute.ts';
import type { RunOptions } from '../../run/options.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { connect } from './connection.ts';
import { Coordinator } from './coordinator.ts';

// Declared here, so that the published types never lead to the optional queue packages.
export interface QueueOptions extends RunOptions {
  /** Told which workers join, and when none is listening. */
  onNotice?(message: string): void;
}

/** `runSuite`, with the conversations run by the workers that listen at `url`. */
export function runOnQueue(project: Project, url: string, options: QueueOptions = {}): Promise<StoredRun> {
  return withQueue(url, options, (queued) => runSuite(project, queued));
}

/** Every run that `work` makes with the options that it is given goes through the queue. */
export async function withQueue<T>(
  url: string,
  options: QueueOptions,
  work: (options: RunOptions) => Promise<T>,
): Promise<T> {
  const connection = await connect(url);
  try {
    return await work({
      ...options,
      executor: (resolved, context) => new Coordinator(connection, resolved, context, options).run(),
    });
  } finally {
    connection.redis.disconnect();
  }
}
