import type { Project } from '../../project/project.ts';
import { keepAdapterOpen } from '../../run/close-adapter.ts';
import { wilson } from '../../stats/interval.ts';
import { passedOf } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import type { Rate } from '../metrics/index.ts';
import { type Batch, type Branch, type BranchOptions, Forker } from './forker.ts';
import { type Origin, readOrigin } from './origin.ts';

const DEFAULT_BRANCHES = 8;

export interface ForkOptions extends BranchOptions {
  /** The agent answers this turn afresh. The turns before it are as recorded. */
  turn: number;
  /** Replaces the user's message of that turn. */
  say?: string;
  branches?: number;
}

/** What was forked, and how. */
export interface Forked {
  from: { runId: string; scenario: string; replicate: number; turns: number; passed: boolean | null };
  system: string;
  walked: boolean;
  /** Model calls. An answer of an agent that reports no usage counts as one. */
  calls: number;
}

export interface ForkReport extends Forked, Batch {
  turn: number;
  say?: string;
  planned: number;
  /** Among the branches that kept to the recorded path. */
  completion: Rate;
}

/** Goes on from a recorded turn several times, and stores the branches as a run. */
export async function fork(
  project: Project,
  run: StoredRun,
  scenario: string,
  options: ForkOptions,
): Promise<ForkReport> {
  await using _adapter = keepAdapterOpen(project, options);
  const { turn, say, branches: planned = DEFAULT_BRANCHES } = options;
  if (say?.trim() === '') throw new InputError('The message to say is empty.');
  const origin = readOrigin(project, run, scenario, options);
  const replaced = origin.record.events.find((event) => event.type === 'user' && event.turn === turn);
  if (say !== undefined && replaced?.type === 'user' && replaced.line?.kind === 'constraint') {
    options.onWarning?.(
      `The message replaces constraint ${replaced.line.id}, so that is never stated and its check does not bind.`,
    );
  }
  const forker = await Forker.open(project, origin, options);
  const batch = await forker.runBranches(turn, planned, say);
  return { ...describeFork(origin, forker), turn, say, planned, completion: rateOnPath(batch.branches), ...batch };
}

export function describeFork({ run, result }: Origin, { system, rerunsPrefix, budget }: Forker): Forked {
  const { scenario, replicate, turns } = result;
  const from = { runId: run.id, scenario, replicate, turns, passed: passedOf(result) };
  return { from, system: system.name, walked: rerunsPrefix, calls: budget.spent.calls };
}

/** The question is about this one conversation, so its branches are the independent trials. */
export function rateOnPath(branches: readonly Branch[]): Rate {
  const counted = branches.filter(({ passed, departure }) => passed !== null && !departure);
  const passed = counted.filter((branch) => branch.passed).length;
  return { passed, of: counted.length, interval: wilson(passed, counted.length) };
}
