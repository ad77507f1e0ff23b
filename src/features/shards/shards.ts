import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { findRoot } from '../../config/project-file.ts';
import { setupDifferences } from '../../run/spec.ts';
import { RUN_FILES, type RunManifest } from '../../store/manifest.ts';
import { openRun } from '../../store/runs.ts';
import { StoredRun } from '../../store/stored-run.ts';
import { digest } from '../../util/digest.ts';
import { InputError } from '../../util/errors.ts';

const MAX_NAMED = 10;

/** `name` names a stored run, a run's folder, or a folder with shards anywhere below it. */
export function openShards(name: string, root: string = findRoot()): StoredRun[] {
  const found = statSync(name, { throwIfNoEntry: false });
  if (!found && /[/\\]/.test(name)) throw new InputError({ file: name, message: 'There is no such folder.' });
  if (!found) return [openRun(name, root)];
  if (found.isFile() && basename(name) !== RUN_FILES.manifest) {
    throw new InputError({ file: name, message: "Name a run's folder. If this is an archive, unpack it first." });
  }
  const folder = found.isFile() ? dirname(name) : name;
  if (existsSync(join(folder, RUN_FILES.manifest))) return [new StoredRun(folder)];
  const shards = globSync(`**/${RUN_FILES.manifest}`, { cwd: folder, dot: true, ignore: '**/node_modules/**' })
    .sort()
    .map((file) => new StoredRun(join(folder, dirname(file))))
    .filter(({ manifest }) => isShard(manifest));
  if (shards.length > 0) return shards;
  throw new InputError({ file: name, message: 'This folder holds no run that was made with --shard.' });
}

function isShard({ selection, purpose, rescored_from }: RunManifest): boolean {
  return selection?.shard !== undefined && !purpose && !rescored_from;
}

const indexOf = ({ manifest }: StoredRun): number => manifest.selection?.shard?.index ?? 0;
const shardCount = ({ manifest }: StoredRun): number => manifest.selection?.shard?.count ?? 0;

export function describeShard(run: StoredRun): string {
  return `shard ${indexOf(run)}/${shardCount(run)} (${run.id})`;
}

/** The shards in order, if they are exactly the parts of one run. */
export function checkShards(runs: readonly StoredRun[]): [StoredRun, ...StoredRun[]] {
  refuse(
    runs
      .filter(({ manifest }) => !isShard(manifest))
      .map(({ id }) => `${id} is not a shard. Shards come from: sparring run --shard 1/4`),
  );
  const [first, ...others] = runs.toSorted((a, b) => indexOf(a) - indexOf(b));
  if (!first) throw new InputError('Name the shards to merge.');
  // Two later shards may have read a file that the first did not, so each is compared with all that agree so far.
  const alike = [first];
  refuse([
    ...others.flatMap((run) => {
      const other = alike.find((earlier) => mismatches(run, earlier).length > 0);
      if (other)
        return `${describeShard(run)} differs from ${describeShard(other)} in: ${mismatches(run, other).join(', ')}.`;
      alike.push(run);
      return [];
    }),
    ...runs
      .filter(({ manifest }) => manifest.status === 'running')
      .map((run) => `${describeShard(run)} is still going.`),
    ...(others.every((run) => shardCount(run) === shardCount(first))
      ? findMissingAndDoubled(runs, shardCount(first))
      : []),
  ]);
  return [first, ...others];
}

function refuse(problems: readonly string[]): void {
  const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
  if (problems.length > 0) throw new InputError(problems.map((problem) => ({ message: sentence(problem) })));
}

function mismatches(run: StoredRun, first: StoredRun): string[] {
  const [a, b] = [run.manifest, first.manifest];
  const filterOf = ({ selection }: RunManifest): string =>
    digest([selection?.ids?.toSorted(), selection?.tags?.toSorted(), selection?.by_outcome]);
  const settings = [
    ['number of shards', shardCount(run), shardCount(first)],
    ['replicates', a.replicates, b.replicates],
    ['cassette mode', a.cassette_mode, b.cassette_mode],
  ];
  return [
    ...setupDifferences(a, b),
    ...(filterOf(a) === filterOf(b) ? [] : ['selection of scenarios']),
    ...settings.flatMap(([name, its, other]) => (its === other ? [] : `${name} (${its}, not ${other})`)),
  ];
}

function findMissingAndDoubled(runs: readonly StoredRun[], count: number): string[] {
  const byIndex = Array.from({ length: count }, (): StoredRun[] => []);
  for (const run of runs) byIndex[indexOf(run) - 1]?.push(run);
  const missing = byIndex.flatMap((found, at) => (found.length === 0 ? `${at + 1}/${count}` : []));
  const named = [...missing.slice(0, MAX_NAMED), ...(missing.length > MAX_NAMED ? ['…'] : [])].join(', ');
  return [
    ...(missing.length === 0
      ? []
      : [missing.length === 1 ? `Shard ${named} is missing.` : `Shards ${named} are missing.`]),
    ...byIndex.flatMap((found, at) => {
      const folders = found.map(({ folder }) => folder).join(', ');
      return found.length > 1 ? `Shard ${at + 1}/${count} is doubled. Keep one of: ${folders}` : [];
    }),
  ];
}
