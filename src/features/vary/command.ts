import { answering, type CommonFlags, command, repeatable, wholeNumber } from '../../command/command.ts';
import { addSelectionOptions } from '../../command/run-options.ts';
import { loadProject } from '../../project/load.ts';
import { renderVariants } from './render.ts';
import { CHALLENGES, COMBINED } from './variant.ts';
import { varyScenarios } from './vary.ts';

interface Flags extends CommonFlags {
  scenario?: string[];
  tag?: string[];
  kind?: string[];
  seed?: number;
  out?: string;
}

const KINDS = `${Object.keys(CHALLENGES).join(', ')} or ${COMBINED}`;

const vary = command(
  'vary',
  'Write harder variants of the scenarios, as files of their own',
  'scenarios vary',
  'scenarios vary --scenario "oslo-*" --kind planted_error',
  'scenarios vary --kind changed_mind+tool_error',
);

export default addSelectionOptions(vary)
  .addOption(repeatable('--kind <kind>', `only ${KINDS}; a+b for both at once; may be repeated`))
  .option('--seed <n>', 'draw the turns and wordings again', wholeNumber(0, 2 ** 32))
  .option('--out <folder>', "where new files go (default: variants/ in the scenarios' folder)")
  .action(
    answering(async ({ project, scenario: ids, tag: tags, kind: kinds, seed, out }: Flags) => {
      const varied = await varyScenarios(await loadProject(project), { selection: { ids, tags }, kinds, seed, out });
      return { json: varied, text: renderVariants(varied) };
    }),
  );
