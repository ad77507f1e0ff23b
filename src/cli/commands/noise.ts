import { summarize } from '../../evidence/summary.ts';
import { loadProject } from '../../project/load.ts';
import { renderNoise } from '../../report/noise.ts';
import { renderHeadline } from '../../report/summary.ts';
import { paragraphs } from '../../report/terminal.ts';
import type { Limits } from '../../workflows/budget/purse.ts';
import { DEFAULT_NOISE_RUNS, measureNoise } from '../../workflows/noise.ts';
import { answering, command, wholeNumber } from '../command.ts';
import { EXIT } from '../exit.ts';
import { limitOptions } from '../run-options/budget.ts';
import { addRunningOptions, type RunningFlags, runOptionsOf } from '../running.ts';

const noise = addRunningOptions(
  command('noise', 'Measure how much identical runs differ', 'noise', 'noise --runs 10', 'noise --replay').option(
    '--runs <n>',
    'identical runs with users replayed, and as many with fresh users',
    wholeNumber(2, 1000),
    DEFAULT_NOISE_RUNS,
  ),
);
for (const option of limitOptions()) noise.addOption(option);

export default noise.action(
  answering(async (flags: RunningFlags & Limits & { runs: number }) => {
    const { runs, maxCalls, maxCost } = flags;
    const report = await measureNoise(await loadProject(flags.project), {
      ...runOptionsOf(flags),
      runs,
      maxCalls,
      maxCost,
    });
    if (!('failedRun' in report)) return { json: report, text: renderNoise(report) };
    const failedRun = summarize(report.failedRun);
    const text = paragraphs(renderHeadline(failedRun), 'No noise floor was stored, because this run is incomplete.');
    return { json: { failedRun }, text, exitCode: EXIT.insufficient };
  }),
);
