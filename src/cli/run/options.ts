import { InvalidArgumentError, Option } from 'commander';
import type { RunningFlags } from '../../command/run-options.ts';
import type { ReportFlags } from '../../features/ci-report/index.ts';
import type { Shard } from '../../store/manifest.ts';

export interface RunFlags extends RunningFlags, ReportFlags {
  resume?: string;
  failed?: string;
  /** True stands for the default file. */
  saveBaseline?: string | true;
  against?: string;
  stopEarly?: boolean;
  gate?: boolean;
  release?: string;
  baseline?: string;
  allUsers?: boolean;
  dryRun?: boolean;
  shard?: Shard;
  queue?: string;
  watch?: boolean;
}

const MAX_SHARDS = 10_000;
/** These run only some of the scenarios that were asked for. */
const PARTIAL = ['failed', 'shard'];
/** These are about one run, and `--all-users` makes several. */
const OF_ONE_RUN = [...PARTIAL, 'user', 'resume', 'gate', 'against', 'saveBaseline', 'dryRun', 'junit', 'markdown'];

/** Besides those of every command that runs conversations. */
export const RUN_OPTIONS = [
  new Option('--resume [run]', 'finish an incomplete run (default: the latest)')
    .preset('latest')
    .conflicts(['scenario', 'tag', 'replicates']),
  new Option('--gate', 'then decide a release by the rules in release.yaml'),
  new Option('--release <file>', 'gate by these rules').implies({ gate: true }),
  new Option('--baseline <run or file>', 'what the gate compares with (default: that of --against)'),
  new Option('--shard <i/n>', 'only one of n parts, to be joined by "runs merge"')
    .argParser(parseShard)
    .conflicts(['resume', 'saveBaseline']),
  // The URL is not parsed here, because commander would print a refused one with its password.
  new Option('--queue <url>', 'hand the conversations to workers, through this Redis or Valkey server'),
  new Option('--all-users', 'run with each simulated user, and report the gap').conflicts(OF_ONE_RUN),
  new Option('--save-baseline [file]', 'save the outcomes to commit (default: baselines/SYSTEM.json)').conflicts(
    PARTIAL,
  ),
  new Option('--against <baseline>', 'exit 1 on evidence of a regression from this baseline').conflicts([
    ...PARTIAL,
    'saveBaseline',
  ]),
  new Option('--stop-early', 'with --against: stop once the verdict is settled').conflicts('resume'),
  new Option('--failed [run]', 'only the scenarios that failed in a run (default: the latest)')
    .preset('latest')
    .conflicts('resume'),
  new Option('--watch', 'run again on each change, failures first, and say what flipped').conflicts([
    ...OF_ONE_RUN.filter((name) => name !== 'user'),
    ...['release', 'baseline', 'stopEarly', 'allUsers', 'queue', 'json'],
  ]),
  new Option('--dry-run', 'only estimate turns, calls and cost'),
];

export const HELP_GROUPS = {
  'Every day:': ['scenario', 'tag', 'system', 'replicates', 'watch', 'failed', 'resume'],
  'Pull requests and releases:': ['save-baseline', 'against', 'stop-early', 'gate', 'release', 'baseline'],
  'Reports:': ['json', 'junit', 'markdown'],
  'Simulated users and recordings:': ['user', 'all-users', 'replay', 'record', 'no-record'],
  'Cost:': ['dry-run', 'max-calls', 'max-cost'],
  'Speed and many machines:': ['concurrency', 'shard', 'queue'],
};

function parseShard(text: string): Shard {
  const [index = 0, count = 0] = /^\s*(\d+)\s*\/\s*(\d+)\s*$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count && count <= MAX_SHARDS) return { index, count };
  throw new InvalidArgumentError(
    `Give a shard's number, from 1, and the count of shards, up to ${MAX_SHARDS.toLocaleString('en')}, as in 1/4.`,
  );
}
