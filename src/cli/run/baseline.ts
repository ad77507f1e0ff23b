import { Option } from 'commander';
import { EXIT } from '../../command/exit.ts';
import { note } from '../../command/output.ts';
import type { RunExtension, Runner, RunReply } from '../../command/run-extension.ts';
import type { SaveOptions } from '../../features/baseline/save.ts';
import { computeCost } from '../../features/cost/cost.ts';
import { renderCost } from '../../features/cost/render.ts';
import { paint, paragraphs } from '../../format/terminal.ts';
import type { RunOptions } from '../../run/options.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { counted } from '../../util/text.ts';

interface Flags {
  /** True stands for the default file. */
  saveBaseline?: string | true;
  against?: string;
  release?: string;
  stopEarly?: boolean;
}

/** These runs hold only some of the scenarios that were asked for. */
const PARTIAL = ['failed', 'shard'];
const EXIT_CODES = { no_regression: EXIT.done, regression: EXIT.failed, insufficient_evidence: EXIT.insufficient };

export const baseline: RunExtension<Flags> = {
  options: [
    new Option('--save-baseline [file]', 'save the outcomes to commit (default: baselines/SYSTEM.json)').conflicts(
      PARTIAL,
    ),
    new Option('--against <baseline>', 'exit 1 on evidence of a regression from this baseline').conflicts([
      ...PARTIAL,
      'saveBaseline',
    ]),
    new Option('--stop-early', 'with --against: stop once the verdict is settled').conflicts('resume'),
  ],
  wrap(next, { saveBaseline, against, stopEarly, release }) {
    if (against !== undefined) return withRerunCost(next, (counting) => checking(counting, against, stopEarly));
    if (stopEarly) throw new InputError('--stop-early needs a verdict to settle. Add: --against BASELINE');
    if (saveBaseline === undefined) return next;
    const file = saveBaseline === true ? undefined : saveBaseline;
    return withRerunCost(next, (counting) => saving(counting, { file, release }));
  },
};

/** Reruns are runs of their own, so the summary's cost leaves them out. */
function withRerunCost(next: Runner, wrap: (next: Runner) => Runner): Runner {
  return async (project, options) => {
    const reruns: StoredRun[] = [];
    const reply = await wrap(async (...args) => {
      const made = await next(...args);
      if (made.run?.manifest.purpose) reruns.push(made.run);
      return made;
    })(project, options);
    if (!reruns[0]) return reply;
    const rerunCost = computeCost(
      reruns.flatMap((run) => run.results()),
      reruns[0].manifest,
    );
    return {
      ...reply,
      json: { ...reply.json, rerunCost },
      text: paragraphs(reply.text, renderCost(rerunCost, 'Cost of the reruns')),
    };
  };
}

function saving(next: Runner, target: Pick<SaveOptions, 'file' | 'release'>): Runner {
  return async (project, options) => {
    const { baselineFile, checkSavable, saveBaseline } = await import('../../features/baseline/save.ts');
    const { whyNotSaved } = await import('../../features/baseline/unfit-run.ts');
    await checkSavable(project, { ...options, ...target });
    const file = baselineFile(project, { ...options, ...target });
    const reply = await next(project, options);
    if (!reply.run) return reply;
    const saved = await saveBaseline(
      project,
      reply.run,
      { ...announcingReruns(options), ...target },
      async (adjusted) => (await next(project, adjusted)).run,
    );
    const retry = `sparring run --resume ${reply.run.id} --save-baseline ${file}`;
    const unfit = !saved && reply.run.manifest.status === 'complete' && whyNotSaved(reply.run, file);
    const breached = saved?.scenarios.filter(({ breaches }) => breaches).length ?? 0;
    const accepted = `It accepts a broken critical check in ${counted(breached, 'scenario')}.`;
    const outcome = saved
      ? `Saved the baseline to ${file}. Commit it, and check changes with: sparring run --against ${file}`
      : paint(
          'yellow',
          `No baseline was saved, because ${unfit || `conversations are missing. Finish with: ${retry}`}${unfit ? '.' : ''}`,
        );
    return {
      ...reply,
      json: { ...reply.json, baseline: saved ? file : null },
      text: paragraphs(reply.text, outcome, breached > 0 && paint('yellow', accepted)),
      exitCode: saved ? reply.exitCode : EXIT.insufficient,
    };
  };
}

function checking(next: Runner, name: string, stopEarly?: boolean): Runner {
  return async (project, options) => {
    const { runAgainst } = await import('../../features/baseline/against.ts');
    const { openBase } = await import('../../features/compare/choose.ts');
    const { renderBaselineCheck } = await import('../../features/baseline/render.ts');
    const base = openBase(name, project.root);
    let reply: RunReply = { json: {}, text: '' };
    const { check } = await runAgainst(project, base, { ...announcingReruns(options), stopEarly }, async (adjusted) => {
      const made = await next(project, adjusted);
      if (!made.run?.manifest.purpose) reply = made;
      return made.run;
    });
    if (!check) return reply;
    return {
      ...reply,
      json: { ...reply.json, against: check },
      text: paragraphs(reply.text, renderBaselineCheck(check)),
      exitCode: EXIT_CODES[check.outcome],
    };
  };
}

function announcingReruns(options: RunOptions): RunOptions {
  return {
    ...options,
    onStart(manifest, progress) {
      if (manifest.purpose === undefined) options.onStart?.(manifest, progress);
      else note(paint('dim', `Holding ${counted(progress.planned, 'rerun')} to tell steady results from luck…`));
    },
  };
}
