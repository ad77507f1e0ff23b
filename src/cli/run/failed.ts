import { Option } from 'commander';
import { EXIT } from '../../command/exit.ts';
import type { RunExtension } from '../../command/run-extension.ts';
import { openRun } from '../../store/runs.ts';

export const failed: RunExtension<{ failed?: string }> = {
  options: [
    new Option('--failed [run]', 'only the scenarios that failed in a run (default: the latest)')
      .preset('latest')
      .conflicts('resume'),
  ],
  wrap: (next, flags) => async (project, options) => {
    if (flags.failed === undefined) return next(project, options);
    const { onlyFailed } = await import('../../features/baseline/only-failed.ts');
    const earlier = openRun(flags.failed, project.root);
    const narrowed = onlyFailed(project, earlier, options);
    if (narrowed) return next(project, narrowed);
    const isWhole = earlier.manifest.status === 'complete';
    const rest = isWhole ? '' : ` It is not complete, though. Go on with: sparring run --resume ${earlier.id}`;
    return {
      json: { earlierRunId: earlier.id, planned: 0 },
      text: `No ${options.selection ? 'selected ' : ''}scenario failed in ${earlier.id}, so nothing was run.${rest}`,
      exitCode: isWhole ? EXIT.done : EXIT.insufficient,
    };
  },
};
