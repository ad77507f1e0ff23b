import { cassetteFiles, cassettePath, readCassette, removeRecordings } from '../../cassette/file.ts';
import { DEFAULT_USER, type Project } from '../../project/project.ts';
import { agentIdentity } from '../../project/sources.ts';
import { changedOnDisk, currentSources } from '../../run/sources/sources.ts';
import { listRuns } from '../../store/runs.ts';
import { changedParts, SOURCE_PARTS, sameAgent } from '../../store/sources.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { digestUser } from '../../user/simulator.ts';
import { InputError } from '../../util/errors.ts';
import { memo } from '../../util/memo.ts';

export interface Pruning {
  /** The runs whose recordings were kept. */
  runs: string[];
  kept: number;
  removed: number;
  /** Cassettes of scenarios that no longer exist, or with nothing left in them. */
  removedFiles: number;
}

/** Removes the recordings that no declared agent uses with any declared user. */
export function pruneCassettes(project: Project, { dryRun = false } = {}): Pruning {
  const { cassetteFolder: folder } = project;
  // Read before the runs are listed, so that a run which starts later loses nothing.
  const files = cassetteFiles(folder).map((file) => ({ file, keys: readCassette(file).map(({ key }) => key) }));
  const runs = findCurrentRuns(project);
  const used = new Map<string, Set<string>>();
  for (const run of runs) {
    for (const result of run.results()) {
      const keys = memo(used, cassettePath(folder, result.scenario), () => new Set());
      for (const key of run.conversation(result).recordings ?? []) keys.add(key);
    }
  }

  const pruning = { runs: runs.map(({ id }) => id), kept: 0, removed: 0, removedFiles: 0 };
  for (const { file, keys } of files) {
    const unused = keys.filter((key) => !used.get(file)?.has(key));
    const isEmptied = unused.length === keys.length;
    pruning.kept += keys.length - unused.length;
    pruning.removed += unused.length;
    if (isEmptied) pruning.removedFiles++;
    if (!dryRun && (isEmptied || unused.length > 0)) removeRecordings(file, new Set(unused));
  }
  return pruning;
}

/** Only a complete run of the whole suite, as the project is now, shows that a recording is not needed. */
function findCurrentRuns(project: Project): StoredRun[] {
  const { root, suite, settings, systems, users, instrument } = project;
  const all = [...listRuns(root)];
  const running = all.find(({ manifest }) => manifest.status === 'running');
  if (running)
    throw new InputError(`The run ${running.id} is still going, and may need any recording. Prune after it.`);
  const complete = all.filter(
    ({ manifest }) =>
      manifest.status === 'complete' &&
      !manifest.rescored_from &&
      manifest.suite_digest === suite.digest &&
      manifest.planned >= suite.entries.length * (settings.replicates ?? 1) &&
      !manifest.selection &&
      SOURCE_PARTS.every((part) => changedOnDisk(root, manifest.sources?.[part]?.data).length === 0),
  );
  const missing: string[] = [];
  const runs = systems.flatMap((system) =>
    users.flatMap((user) => {
      const agent = agentIdentity(system, root);
      const now = {
        system: agent,
        instrument: { ...instrument, simulated_user: digestUser(user) },
        sources: currentSources(project, agent),
      };
      const run = complete.find(({ manifest }) => sameAgent(manifest, now) && changedParts(manifest, now).length === 0);
      const flags = [
        system !== systems[0] && `--system ${system.name}`,
        user.name !== DEFAULT_USER && `--user ${user.name}`,
      ];
      if (!run) missing.push(['  sparring run', ...flags.filter(Boolean)].join(' '));
      return run ?? [];
    }),
  );
  if (missing.length === 0) return runs;
  throw new InputError(
    `Pruning needs a complete run of every declared agent, as it is now. First run:\n${missing.join('\n')}`,
  );
}
