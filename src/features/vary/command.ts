import { answering, type CommonFlags, command, repeatable, wholeNumber } from '../../command/command.ts';

interface Flags extends CommonFlags {
  scenario?: string[];
  tag?: string[];
  kind?: string[];
  seed?: number;
  out?: string;
}

const KINDS = 'asks_again, planted_error, changed_mind, demands_details, impatient, digression or abandoned_subtask';

export default command(
  'vary',
  'Write harder variants of the scenarios, as files of their own',
  'scenarios vary',
  'scenarios vary --scenario "oslo-*" --kind planted_error',
)
  .addOption(repeatable('--scenario <id>', 'only this scenario; * stands for anything; may be repeated'))
  .addOption(repeatable('--tag <tag>', 'only scenarios with this tag; may be repeated'))
  .addOption(repeatable('--kind <kind>', `only ${KINDS}; may be repeated`))
  .option('--seed <n>', 'draw the turns and wordings again', wholeNumber(0, 2 ** 32))
  .option('--out <folder>', "where new files go (default: variants/ in the scenarios' folder)")
  .action(
    answering(async ({ project, scenario: ids, tag: tags, kind: kinds, seed, out }: Flags) => {
      const [{ loadProject }, { varyScenarios }, { renderVariants }] = await Promise.all([
        import('../../project/load.ts'),
        import('./vary.ts'),
        import('./render.ts'),
      ]);
      const varied = await varyScenarios(await loadProject(project), { selection: { ids, tags }, kinds, seed, out });
      return { json: varied, text: renderVariants(varied) };
    }),
  );
