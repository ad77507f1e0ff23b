import { type Command, InvalidArgumentError, Option } from 'commander';
import type { CassetteMode } from '../cassette/recording.ts';
import { shortenLines } from '../format/shorten-lines.ts';
import { paint } from '../format/terminal.ts';
import { shorten } from '../redact/cut.ts';
import type { BudgetLimits } from '../run/budget/guard.ts';
import type { Progress, RunControls, RunOptions } from '../run/options.ts';
import { counted } from '../util/text.ts';
import { startWatchdog } from '../watchdog/watchdog.ts';
import { type CommonFlags, repeatable, wholeNumber } from './command.ts';
import { interruption, wasInterrupted } from './interrupt.ts';
import { note, setStatusLine, warn } from './output.ts';
import { containProjectCode } from './project-code.ts';

export interface CassetteFlags {
  replay?: boolean;
  /** False after `--no-record`. */
  record?: boolean;
}

/** The options of every command that runs conversations. */
export interface RunningFlags extends CommonFlags, CassetteFlags, BudgetLimits {
  system?: string;
  user?: string;
  scenario?: string[];
  tag?: string[];
  replicates?: number;
  concurrency?: number;
}

export function addCassetteOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--replay', 'use only recordings for the user, judges and tools; the agent still runs live').conflicts(
        'record',
      ),
    )
    .option('--record', 'make new recordings, replacing the old')
    .option('--no-record', 'use recordings where they exist, and save no new ones');
}

/** Every command that can call a model has these. */
export function addLimitOptions(command: Command): Command {
  return command
    .option(
      '--max-calls <n>',
      "make at most this many model calls; an agent's answer counts as one unless it reports its usage",
      wholeNumber(1, 1e9),
    )
    .option('--max-cost <amount>', "spend at most this much, by the project file's prices", parseAmount);
}

function parseAmount(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give a number above 0 with no currency sign, such as 2.50.');
}

export function addConcurrencyOption(command: Command): Command {
  return command.option('--concurrency <n>', 'run at most this many conversations at once', wholeNumber(1, 10_000));
}

export function addSelectionOptions(command: Command): Command {
  return command
    .addOption(repeatable('--scenario <id>', 'only this scenario; * stands for anything; may be repeated'))
    .addOption(repeatable('--tag <tag>', 'only scenarios with this tag; may be repeated'));
}

/** For a command that runs the suite, but chooses its replicates and cassette mode itself. */
export function addSuiteOptions(command: Command): Command {
  command
    .hook('preAction', startWatchdog)
    .option('--system <name>', 'a version of the agent, from system.versions')
    .option('--user <name>', 'a simulated user, from simulated_users');
  return addLimitOptions(addConcurrencyOption(addSelectionOptions(command)));
}

export function addRunningOptions(command: Command): Command {
  addSuiteOptions(command).option('--replicates <n>', 'conversations per scenario', wholeNumber(1, 100_000));
  return addCassetteOptions(command);
}

export function toCassetteMode({ replay, record }: CassetteFlags): CassetteMode | undefined {
  if (replay) return 'replay';
  return record === undefined ? undefined : record ? 'record' : 'no_record';
}

/** The flags as options, with live progress and Ctrl-C. They serve any number of runs, one after another. */
export function toRunOptions(flags: RunningFlags): RunOptions {
  const { system, user, scenario: ids, tag: tags, replicates, concurrency, maxCalls, maxCost } = flags;
  containProjectCode();
  return {
    system,
    user,
    selection: ids || tags ? { ids, tags } : undefined,
    replicates,
    concurrency,
    maxCalls,
    maxCost,
    cassettes: toCassetteMode(flags),
    signal: interruption(),
    onWarning: warn,
    ...liveProgress(),
  };
}

const REDRAW_MS = 100;
const LOG_EVERY_MS = 10_000;
const MAX_ERRORS_SHOWN = 3;

/** A redrawn line on a terminal, and a line every few seconds in a log. */
function liveProgress(): Pick<RunControls, 'onStart' | 'onResult'> {
  const errors = new Set<string>();
  let lastShown = 0;
  let expectsErrors = false;
  function show({ done, planned, scored, passed }: Progress): void {
    const interval = process.stderr.isTTY ? REDRAW_MS : LOG_EVERY_MS;
    if (done === planned) setStatusLine('');
    if (done === planned || performance.now() - lastShown < interval) return;
    lastShown = performance.now();
    const text = `${done} of ${planned}: ${passed} passed, ${scored - passed} failed, ${done - scored} unscored`;
    if (process.stderr.isTTY) setStatusLine(text);
    else note(text);
  }
  return {
    onStart({ system, purpose, selection }, progress) {
      // An audit causes these errors itself, by giving the agent faults.
      expectsErrors = purpose === 'audit' && selection?.by_outcome !== undefined;
      note(paint('dim', `Running ${counted(progress.planned - progress.done, 'conversation')} with ${system.name}…`));
      lastShown = process.stderr.isTTY ? -Infinity : performance.now();
      show(progress);
    },
    onResult({ scenario, error, ending }, progress) {
      // An agent that is down or answers in the wrong shape is reported at once, not after the whole suite.
      if (error && !expectsErrors && !errors.has(error) && errors.size < MAX_ERRORS_SHOWN && !wasInterrupted()) {
        errors.add(error);
        note(`${paint('red', scenario)}: ${ending === 'agent_error' ? shorten(error, 600) : shortenLines(error)}`);
      }
      show(progress);
    },
  };
}
