import { answering, type CommandReply, command, groupOptions } from '../../command/command.ts';
import { EXIT, GATE_EXIT } from '../../command/exit.ts';
import { note, warn } from '../../command/output.ts';
import { addRunningOptions, toRunOptions } from '../../command/run-options.ts';
import {
  addReportOptions,
  checkReportFiles,
  type ReportSubject,
  writeReports,
} from '../../features/ci-report/index.ts';
import { replyAbout, stepsToFinish } from '../../features/summary/index.ts';
import { paragraphs } from '../../format/terminal.ts';
import { loadProject } from '../../project/load.ts';
import type { Project } from '../../project/project.ts';
import { withinLimits } from '../../run/budget/budget.ts';
import { runSuite } from '../../run/execute.ts';
import type { RunOptions } from '../../run/options.ts';
import { openRun } from '../../store/runs.ts';
import { InputError } from '../../util/errors.ts';
import { HELP_GROUPS, RUN_OPTIONS, type RunFlags } from './options.ts';

/** What `run` prints, and what it made. There is no `run` when nothing was run, or several runs were. */
type RunResult = CommandReply & ReportSubject;

/** Checks what costs nothing, then runs, gates and reports. A feature is loaded only when its option is given. */
async function run(flags: RunFlags): Promise<RunResult> {
  const project = await loadProject(flags.project);
  const resume = flags.resume === undefined ? undefined : openRun(flags.resume, project.root);
  const options = withinLimits({ ...toRunOptions(flags), resume, shard: flags.shard });
  checkFlags(flags);
  const addGate = flags.gate && (await loadGate(project, flags));
  const measured = await withExecutor(flags, options, (placed) => measure(project, flags, placed));
  const result = addGate ? addGate(measured) : measured;
  if (result.run || result.against) await writeReports(flags, result);
  else if (flags.junit || flags.markdown) warn('--junit and --markdown report on one run, so nothing was written.');
  return result;
}

function checkFlags(flags: RunFlags): void {
  checkReportFiles(flags, ...(typeof flags.saveBaseline === 'string' ? [flags.saveBaseline] : []));
  if (!flags.gate && flags.baseline !== undefined) {
    throw new InputError('--baseline is for --gate. To check a pull request, use --against.');
  }
  if (flags.stopEarly && flags.against === undefined) {
    throw new InputError('--stop-early needs a verdict to settle. Add: --against BASELINE');
  }
}

async function withExecutor<T>(
  { queue }: RunFlags,
  options: RunOptions,
  work: (options: RunOptions) => Promise<T>,
): Promise<T> {
  if (queue === undefined) return work(options);
  const { withQueue } = await import('../../features/queue/index.ts');
  return withQueue(queue, { ...options, onNotice: note }, work);
}

async function measure(project: Project, flags: RunFlags, options: RunOptions): Promise<RunResult> {
  const { failed, against, stopEarly, saveBaseline, release } = flags;
  if (failed !== undefined) return measureFailed(project, failed, flags, options);
  if (flags.allUsers) return measureAllUsers(project, options);
  const baselines = (against ?? saveBaseline) !== undefined && (await import('../../features/baseline/command.ts'));
  const target = { file: saveBaseline === true ? undefined : saveBaseline, release };
  if (baselines && saveBaseline !== undefined) await baselines.checkSavable(project, { ...options, ...target });
  if (flags.dryRun) {
    const refusal = baselines && against !== undefined && (await baselines.previewCheck(project, against, options));
    return refusal || estimate(project, options);
  }
  if (!baselines) return replyAbout(await runSuite(project, options));
  if (against !== undefined) return baselines.runAndCheck(project, against, { ...options, stopEarly });
  return baselines.runAndSave(project, { ...options, ...target });
}

async function measureFailed(project: Project, name: string, flags: RunFlags, options: RunOptions): Promise<RunResult> {
  const { onlyFailed } = await import('../../features/baseline/index.ts');
  const earlier = openRun(name, project.root);
  const narrowed = onlyFailed(project, earlier, options);
  if (narrowed) return measure(project, { ...flags, failed: undefined }, narrowed);
  const isWhole = earlier.manifest.status === 'complete';
  const rest = isWhole ? '' : ' It is not complete, though.';
  return {
    json: { earlierRunId: earlier.id, planned: 0 },
    text: `No ${options.selection ? 'selected ' : ''}scenario failed in ${earlier.id}, so nothing was run.${rest}`,
    next: stepsToFinish(earlier),
    exitCode: isWhole ? EXIT.done : EXIT.insufficient,
  };
}

async function measureAllUsers(project: Project, options: RunOptions): Promise<RunResult> {
  const { runAllUsers, renderUsers } = await import('../../features/simulated-users/index.ts');
  const report = await runAllUsers(project, options);
  const isWhole = report.notRun.length === 0 && report.users.every(({ status }) => status === 'complete');
  return { json: report, text: renderUsers(report), exitCode: isWhole ? EXIT.done : EXIT.insufficient };
}

async function estimate(project: Project, options: RunOptions): Promise<RunResult> {
  const { estimateRun, renderEstimate } = await import('../../features/cost/index.ts');
  const estimated = await estimateRun(project, options);
  return { json: estimated, text: renderEstimate(estimated) };
}

/** Reads the release rules now, so that a mistake in them costs no run. */
async function loadGate(project: Project, flags: RunFlags): Promise<(result: RunResult) => RunResult> {
  const { prepareGate, renderGate, withSentences } = await import('../../features/gate/index.ts');
  const decide = await prepareGate(project, { release: flags.release, baseline: flags.baseline ?? flags.against });
  return (result) => {
    if (!result.run) {
      const text = paragraphs(result.text, 'Nothing was gated: that takes exactly one run.');
      return { ...result, text, exitCode: result.exitCode || EXIT.insufficient };
    }
    const gate = withSentences(decide(result.run));
    // A failure of either check outranks a lack of evidence, and an incomplete run never exits 0.
    const codes = [GATE_EXIT[gate.decision], result.exitCode ?? EXIT.done];
    const exitCode = codes.includes(EXIT.failed) ? EXIT.failed : Math.max(...codes);
    const texts = [renderGate({ ...gate, nextSteps: [] }, { afterSummary: true }), result.text];
    // The decision that sets the exit code comes first.
    const isGateFirst = !(result.against && GATE_EXIT[gate.decision] !== exitCode);
    // The run's own steps say how to finish it.
    const gateSteps = gate.nextSteps.filter((step) => !step.includes('--resume'));
    return {
      ...result,
      gate,
      json: { ...result.json, gate },
      text: paragraphs(...(isGateFirst ? texts : texts.toReversed())),
      next: [...(result.next ?? []), ...gateSteps.map((step) => [step] as const)],
      exitCode,
    };
  };
}

const runCommand = addRunningOptions(
  command('run', 'Run the suite against the agent', 'run', 'run --scenario "oslo-*" --replicates 5', 'run --replay'),
);
for (const option of RUN_OPTIONS) runCommand.addOption(option);
groupOptions(addReportOptions(runCommand), HELP_GROUPS);
// The descriptions state their own defaults.
runCommand.configureHelp({ optionDescription: ({ description }) => description });

export default runCommand.action(async function (flags: RunFlags): Promise<void> {
  if (!flags.watch) return answering(run).call(this, flags);
  const { watchCommand } = await import('../../features/watch/index.ts');
  return watchCommand(flags);
});
