import { answering, type CommonFlags, command } from '../../command/command.ts';
import { EXIT } from '../../command/exit.ts';
import { lintScenarios } from './lint.ts';
import { renderLint } from './render.ts';

export default command(
  'lint',
  'Find outdated and weak scenarios before they cost a run',
  'scenarios lint',
  'scenarios lint --strict',
)
  .option('--strict', 'exit 1 on warnings too')
  .action(
    answering(async (flags: CommonFlags & { strict?: boolean }) => {
      const report = await lintScenarios(flags.project);
      const fails = report.errors > 0 || (flags.strict && report.warnings > 0);
      return { json: report, text: renderLint(report), exitCode: fails ? EXIT.failed : EXIT.done };
    }),
  );
