import { cassettePath, listCassettes, readCassette } from '../../cassette/file.ts';
import { answering, type CommonFlags, command, group } from '../../command/command.ts';
import { Verbatim } from '../../format/json.ts';
import { loadProject } from '../../project/load.ts';
import { InputError } from '../../util/errors.ts';
import { suggest } from '../../util/suggest.ts';
import { counted } from '../../util/text.ts';
import { pruneCassettes } from './prune.ts';
import { renderCassettes, renderRecordings } from './render.ts';

const show = command('show', "List the cassettes, or print one scenario's", 'cassettes show oslo-fare-cap')
  .argument('[scenario]', "a scenario's id")
  .action(
    answering(async (scenario: string | undefined, flags: CommonFlags) => {
      const { cassetteFolder, suite } = await loadProject(flags.project);
      if (scenario === undefined) {
        const cassettes = listCassettes(cassetteFolder);
        return { json: { cassettes }, text: renderCassettes(cassettes) };
      }
      const recordings = readCassette(cassettePath(cassetteFolder, scenario));
      const ids = suite.entries.map((entry) => entry.scenario.id);
      if (recordings.length === 0 && !ids.includes(scenario)) {
        throw new InputError(`No scenario has the id "${scenario}". ${suggest(scenario, ids)}`);
      }
      return {
        json: { scenario, recordings: new Verbatim(recordings) },
        text: renderRecordings(recordings) || 'Nothing is recorded for it yet.',
      };
    }),
  );

const prune = command('prune', 'Remove recordings that no declared agent uses', 'cassettes prune --dry-run')
  .option('--dry-run', 'only say what would be removed')
  .action(
    answering(async (flags: CommonFlags & { dryRun?: boolean }) => {
      const pruning = pruneCassettes(await loadProject(flags.project), flags);
      const what = `${counted(pruning.removed, 'recording')} and ${counted(pruning.removedFiles, 'empty cassette')}`;
      return { json: pruning, text: `${flags.dryRun ? 'Would remove' : 'Removed'} ${what}; ${pruning.kept} kept.` };
    }),
  );

export default group('cassettes', 'Look at and tidy the recordings', 'cassettes show', 'cassettes prune')
  .addCommand(show)
  .addCommand(prune);
