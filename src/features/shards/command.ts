import { answering, type CommonFlags, command, findProjectRoot } from '../../command/command.ts';
import { warn } from '../../command/output.ts';
import { projectFileIn } from '../../config/project-file.ts';
import { loadProject } from '../../project/load.ts';
import { replyAbout } from '../summary/index.ts';
import { hasRecordingsToSave, mergeRuns } from './merge.ts';
import { openShards } from './shards.ts';

export default command(
  'merge',
  'Join the shards of a run, and bring their new recordings into the cassettes',
  'runs merge shards/',
  'runs merge 20260401-090000 20260401-090102',
)
  .argument('<shards...>', "run ids, runs' folders, or folders that hold them")
  .action(
    answering(async (names: string[], flags: CommonFlags) => {
      const root = findProjectRoot(flags);
      const shards = names.flatMap((name) => openShards(name, root));
      if (!shards.some(hasRecordingsToSave)) return replyAbout(mergeRuns({ root }, shards));
      if (flags.project !== undefined || projectFileIn(root)) {
        return replyAbout(mergeRuns(await loadProject(flags.project), shards));
      }
      const merged = mergeRuns({ root }, shards);
      warn("There is no project file here, so the shards' new recordings went into no cassette.");
      return replyAbout(merged);
    }),
  );
