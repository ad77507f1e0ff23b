import type { Project } from '../../project/project.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { runSuite } from '../execute.ts';
import type { RunOptions } from '../options.ts';
import { Coordinator, type CoordinatorOptions } from './coordinator.ts';
import { connect } from './link.ts';

export type QueueOptions = RunOptions & CoordinatorOptions;

/** `runSuite`, with the conversations held by the workers that listen at `url`. */
export function runOnQueue(project: Project, url: string, options: QueueOptions = {}): Promise<StoredRun> {
  return withQueue(url, options, (queued) => runSuite(project, queued));
}

/** Every run that `work` makes with the options that it is given goes through the queue. */
export async function withQueue<T>(
  url: string,
  options: QueueOptions,
  work: (options: RunOptions) => Promise<T>,
): Promise<T> {
  const link = await connect(url);
  try {
    return await work({ ...options, venue: (plan, session) => new Coordinator(link, plan, session, options).run() });
  } finally {
    link.redis.disconnect();
  }
}
