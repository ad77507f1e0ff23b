import { Cassette } from '../../cassette/cassette.ts';
import { fileStore } from '../../cassette/store.ts';
import type { Project } from '../../project/project.ts';
import { recoveredRecordings } from '../../run/resume.ts';
import type { SuiteEntry } from '../../scenario/scenario.ts';
import { passedOf } from '../../store/result.ts';
import { type NewRun, RunWriter } from '../../store/run-writer.ts';
import { readsIn, withReads } from '../../store/sources.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { checkShards, describeShard } from './shards.ts';

/** A project will do. Without a cassette folder, the shards' recordings stay in their own folders. */
export type MergeTarget = Pick<Project, 'root'> & Partial<Pick<Project, 'cassetteFolder'>>;

/** Joins all the shards of a run into the run that one machine would have made, cassettes included. */
export function mergeRuns({ root, cassetteFolder }: MergeTarget, runs: readonly StoredRun[]): StoredRun {
  const shards = checkShards(runs);
  const entries = gatherEntries(shards);
  const unfinished = shards.filter((shard) => countScored(shard) < shard.manifest.planned);
  const writer = RunWriter.create(
    root,
    mergeManifests(shards, entries.size),
    entries.values(),
    shards[0].initialState(),
  );
  try {
    for (const shard of shards) {
      // Of two results for one conversation, the one that is written later stands.
      for (const result of [...shard.replacedResults(), ...shard.results()]) {
        const { verdict, usage, saved, cassette, reported_models } = result;
        writer.add(shard.conversation(result), { verdict, usage, saved, cassette, reported_models });
      }
    }
    for (const shard of unfinished) for (const line of shard.journal()) writer.journal(line);
    if (cassetteFolder !== undefined) for (const shard of shards) saveRecordings(shard, cassetteFolder);
  } catch (error) {
    writer.discard();
    throw error;
  }
  return writer.finish({ stopped_because: unfinished.map(whyUnfinished).join(' ') || undefined }, entries);
}

/** Whether merging would write to the cassettes. */
export function hasRecordingsToSave(shard: StoredRun): boolean {
  const mode = shard.manifest.cassette_mode;
  if (mode === 'auto' || mode === 'record') for (const _line of shard.journal()) return true;
  return false;
}

function saveRecordings(shard: StoredRun, folder: string): void {
  if (!hasRecordingsToSave(shard)) return;
  const mode = shard.manifest.cassette_mode ?? 'auto';
  for (const [scenario, recovered] of recoveredRecordings(shard))
    new Cassette(scenario, { store: fileStore(folder), mode, recovered }).save();
}

/** Reverses the round-robin split, which restores the suite's order. */
function gatherEntries(shards: readonly StoredRun[]): Map<string, SuiteEntry> {
  const placed = shards.flatMap((shard, index) => {
    const entries = [...shard.scenarios().values()];
    if (entries.length * shard.manifest.replicates !== shard.manifest.planned) {
      throw new InputError({ file: shard.folder, message: 'This run lacks scenarios. Copy its whole folder again.' });
    }
    return entries.map((entry, round) => ({ entry, shard, place: round * shards.length + index }));
  });
  const owners = new Map<string, StoredRun>();
  for (const { entry, shard } of placed) {
    const owner = owners.get(entry.scenario.id);
    if (owner) {
      const both = `${describeShard(owner)} and ${describeShard(shard)}`;
      throw new InputError(`${entry.scenario.id} is in ${both}: their suites list the scenarios in different orders.`);
    }
    owners.set(entry.scenario.id, shard);
  }
  return new Map(placed.sort((a, b) => a.place - b.place).map(({ entry }) => [entry.scenario.id, entry]));
}

function mergeManifests(shards: readonly [StoredRun, ...StoredRun[]], scenarios: number): NewRun {
  const { id: _id, created: _created, status: _status, ...described } = shards[0].manifest;
  const { finished: _finished, stopped_because: _reason, totals: _totals, selection, ...run } = described;
  const isFiltered = scenarios < run.suite_size || selection?.by_outcome !== undefined;
  return {
    ...run,
    planned: scenarios * run.replicates,
    selection: isFiltered ? { ...selection, shard: undefined } : undefined,
    sources:
      run.sources &&
      withReads(
        run.sources,
        shards.flatMap(({ manifest }) => readsIn(manifest)),
      ),
    merged_from: shards.map(({ id }) => id),
  };
}

function countScored(shard: StoredRun): number {
  return shard.results().filter((result) => passedOf(result) !== null).length;
}

function whyUnfinished(shard: StoredRun): string {
  const { planned, stopped_because } = shard.manifest;
  const count = `Only ${countScored(shard)} of ${planned} have a verdict in ${describeShard(shard)}.`;
  return stopped_because ? `${count} ${stopped_because}` : count;
}
