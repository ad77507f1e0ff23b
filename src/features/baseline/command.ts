import type { CommandReply, NextStep } from '../../command/command.ts';
import { EXIT } from '../../command/exit.ts';
import { note } from '../../command/output.ts';
import { paint, paragraphs } from '../../format/terminal.ts';
import type { Project } from '../../project/project.ts';
import { runSuite } from '../../run/execute.ts';
import type { RunOptions } from '../../run/options.ts';
import { resolveRun } from '../../run/resolve.ts';
import { measurementsFile } from '../../store/measurements.ts';
import { openRun } from '../../store/runs.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { counted } from '../../util/text.ts';
import { openBase, readSide, stepsAfter } from '../compare/index.ts';
import { computeCost, renderCost } from '../cost/index.ts';
import { mayResumeHelp, replyAbout } from '../summary/index.ts';
import { type AgainstOptions, type BaselineCheck, checkComparable, runAgainst } from './against.ts';
import { renderBaselineCheck } from './render.ts';
import { baselineFile, type SaveOptions, saveBaseline, whyNotSaved } from './save.ts';

export { checkSavable } from './save.ts';

type Reply = CommandReply & { run?: StoredRun; against?: BaselineCheck };

const EXIT_CODES = { no_regression: EXIT.done, regression: EXIT.failed, insufficient_evidence: EXIT.insufficient };

/** `run --against`. */
export function runAndCheck(project: Project, name: string, given: AgainstOptions): Promise<Reply> {
  return reportingReruns(project, given, async (options) => {
    const { run, check } = await runAgainst(project, openBase(name, project.root), options);
    return addCheck(check, run && replyAbout(run));
  });
}

/** `run --against --dry-run`. There is a reply only if the run would be refused. */
export async function previewCheck(project: Project, name: string, options: RunOptions): Promise<Reply | undefined> {
  const refusal = checkComparable(readSide(openBase(name, project.root)), await resolveRun(project, options));
  return refusal && addCheck(refusal);
}

function addCheck(against: BaselineCheck, reply?: Reply): Reply {
  return {
    ...reply,
    against,
    json: { ...reply?.json, against },
    text: paragraphs(renderBaselineCheck(against), reply?.text),
    next: reply?.run && nextSteps(against, reply.run),
    exitCode: EXIT_CODES[against.outcome],
  };
}

/** Leads to what changed, and not to a failure that the baseline has too. */
function nextSteps({ breaches, suspects, comparison }: BaselineCheck, run: StoredRun): NextStep[] {
  const confirmed = suspects.filter(({ status }) => status === 'confirmed').map(({ scenario }) => scenario);
  const flipped = comparison?.flipped.filter(({ scenario }) => confirmed.length === 0 || confirmed.includes(scenario));
  return comparison ? stepsAfter({ ...comparison, breaches, flipped: flipped ?? [] }, run) : [];
}

/** `run --save-baseline`. */
export function runAndSave(project: Project, given: SaveOptions): Promise<Reply> {
  return reportingReruns(project, given, async (options) => {
    const file = baselineFile(project, options);
    const run = await runSuite(project, options);
    const reply = replyAbout(run);
    const saved = await saveBaseline(project, run, options);
    if (!saved) {
      const unfit = run.manifest.status === 'complete' && whyNotSaved(run, file);
      const missing = mayResumeHelp(run)
        ? `conversations are missing. Finish with: sparring run --resume ${run.id} --save-baseline ${file}`
        : 'conversations are unscored.';
      const text = paragraphs(
        reply.text,
        paint('yellow', `No baseline was saved, because ${unfit ? `${unfit}.` : missing}`),
      );
      return { ...reply, json: { ...reply.json, baseline: null }, text, exitCode: EXIT.insufficient };
    }
    const breached = saved.scenarios.filter(({ breaches }) => breaches).length;
    const text = paragraphs(
      reply.text,
      `Saved the baseline to ${file}. Commit it, and check changes with: sparring run --against ${file}`,
      `Its cost and latency are in ${measurementsFile(file)}. Commit that too.`,
      breached > 0 && paint('yellow', `It accepts a broken critical check in ${counted(breached, 'scenario')}.`),
    );
    return { ...reply, json: { ...reply.json, baseline: file }, text };
  });
}

/** Announces each rerun, and adds their cost. Reruns are runs of their own, so the summary's cost leaves them out. */
async function reportingReruns<Options extends RunOptions>(
  { root }: Project,
  options: Options,
  work: (options: Options) => Promise<Reply>,
): Promise<Reply> {
  const ids: string[] = [];
  const onStart: RunOptions['onStart'] = (manifest, progress) => {
    if (!manifest.rerun_of) return options.onStart?.(manifest, progress);
    ids.push(manifest.id);
    note(paint('dim', `Rerunning ${counted(progress.planned, 'conversation')} to check for flakiness…`));
  };
  const reply = await work({ ...options, onStart });
  const reruns = ids.map((id) => openRun(id, root));
  if (!reruns[0]) return reply;
  const rerunCost = computeCost(
    reruns.flatMap((run) => run.results()),
    reruns[0].manifest,
  );
  const text = paragraphs(reply.text, renderCost(rerunCost, 'Cost of the reruns'));
  return { ...reply, json: { ...reply.json, rerunCost }, text };
}
