import { answering, command, wholeNumber } from '../../command/command.ts';
import { EXIT } from '../../command/exit.ts';
import { addRunningOptions, type RunningFlags, toRunOptions } from '../../command/run-options.ts';
import { paragraphs } from '../../format/terminal.ts';
import { loadProject } from '../../project/load.ts';
import { renderHeadline, summarize } from '../summary/index.ts';
import { DEFAULT_NOISE_RUNS, measureNoise } from './measure.ts';
import { renderNoise } from './render.ts';

const noise = addRunningOptions(
  command('noise', 'Measure how much identical runs differ', 'noise', 'noise --runs 10', 'noise --replay').option(
    '--runs <n>',
    'identical runs with users replayed, and as many with fresh users',
    wholeNumber(2, 1000),
    DEFAULT_NOISE_RUNS,
  ),
);

export default noise.action(
  answering(async (flags: RunningFlags & { runs: number }) => {
    const report = await measureNoise(await loadProject(flags.project), { ...toRunOptions(flags), runs: flags.runs });
    if (!('failedRun' in report)) return { json: report, text: renderNoise(report) };
    const failedRun = summarize(report.failedRun);
    const text = paragraphs(renderHeadline(failedRun), 'No noise floor was stored, because this run is incomplete.');
    return { json: { failedRun }, text, exitCode: EXIT.insufficient };
  }),
);
