import { answering, type CommonFlags, command } from '../../command/command.ts';
import { importScenarios, type ScenarioImportOptions } from './import-scenarios.ts';
import { renderImport } from './render.ts';

export default command(
  'import',
  'Convert the tests of promptfoo, DeepEval, tau-bench, tau2-bench or Google ADK',
  'scenarios import promptfooconfig.yaml',
  'scenarios import tasks.json --prefix retail --out scenarios/retail',
)
  .argument('<file>', "the other tool's config, goldens, tasks or eval set")
  .option('--out <folder>', "where new files go (default: imported/ in the scenarios' folder)")
  .option('--prefix <text>', "what the ids start with (default: the tasks' domain, or the file's name)")
  .action(
    answering(async (file: string, flags: CommonFlags & ScenarioImportOptions) => {
      const imported = await importScenarios(file, flags);
      return { json: imported, text: renderImport(imported) };
    }),
  );
