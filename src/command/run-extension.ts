import type { Option } from 'commander';
import type { Project } from '../project/project.ts';
import type { RunOptions } from '../run/options.ts';
import type { StoredRun } from '../store/stored-run.ts';
import type { CommandReply } from './command.ts';

export interface RunReply extends CommandReply {
  /** Absent when nothing was run, or several runs were. */
  run?: StoredRun;
}

export type Runner = (project: Project, options: RunOptions) => Promise<RunReply>;

/** A family of options of `run`. It wraps the run, and loads what it needs only when one of its options is given. */
export interface RunExtension<Flags> {
  options: Option[];
  wrap(next: Runner, flags: Flags): Runner;
}
