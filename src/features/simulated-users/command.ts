import { join, relative, resolve } from 'node:path';
import { Option } from 'commander';
import { answering, type CommandReply, type CommonFlags, command, findProjectRoot } from '../../command/command.ts';
import { EXIT } from '../../command/exit.ts';
import { interruption } from '../../command/interrupt.ts';
import { setStatusLine, warn } from '../../command/output.ts';
import { addConcurrencyOption, addLimitOptions, type RunningFlags } from '../../command/run-options.ts';
import { paragraphs } from '../../format/terminal.ts';
import { loadProject } from '../../project/load.ts';
import { openRun } from '../../store/runs.ts';
import { InputError } from '../../util/errors.ts';
import { readStandards } from '../gate/index.ts';
import { realismOf, renderSimulatedUser } from '../labels/index.ts';
import { besideReal } from './conversation-stats.ts';
import { fitManner, writeManner } from './fit.ts';
import { probeModels } from './probe.ts';
import { renderRealTrafficComparison } from './render.ts';
import { renderProbes, renderReview } from './render-checks.ts';
import { reviewRun } from './review.ts';

interface Flags extends CommonFlags, Pick<RunningFlags, 'maxCalls' | 'maxCost' | 'concurrency'> {
  release?: string;
  real?: string;
  probe?: boolean;
  review?: boolean;
  fit?: string;
  out?: string;
}

const MODES = ['real', 'probe', 'review', 'fit'];

function mode(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.conflicts(MODES.filter((name) => name !== option.name()));
}

const simulatedUsers = command(
  'simulated-users',
  'Say whether the simulated user and the judges can be believed',
  'simulated-users',
  'simulated-users --probe',
  'simulated-users RUN --review',
  'simulated-users RUN --real LOGS',
  'simulated-users --fit LOGS',
)
  .argument('[run]', 'an id, a unique prefix of one, or latest', 'latest')
  .addOption(mode('--probe', 'put questions with known answers to each model, for each role that it has'))
  .addOption(mode('--review', "have the judge look for errors of the run's simulated user"))
  .addOption(mode('--real <run>', 'also compare its conversations with this run of real ones'))
  .addOption(mode('--fit <run>', "write down how this run's users write, for a simulated user's manner"))
  .option('--out <file>', 'where --fit writes (default: manner.yaml in the project)')
  .option('--release <file>', 'where the minimum realism is set (default: release.yaml)');

export default addLimitOptions(addConcurrencyOption(simulatedUsers)).action(
  answering((name: string, flags: Flags): CommandReply | Promise<CommandReply> => {
    if (flags.out !== undefined && flags.fit === undefined)
      throw new InputError('--out says where --fit writes. Give --fit too.');
    if (flags.probe) return answerProbe(flags);
    if (flags.review) return answerReview(name, flags);
    return flags.fit === undefined ? answerRealism(name, flags) : answerFit(flags.fit, flags);
  }),
);

async function answerRealism(name: string, flags: Flags): Promise<CommandReply> {
  const run = openRun(name, findProjectRoot(flags));
  const realism = realismOf(run, (await readStandards(run.root, flags.release)).minimumRealism);
  const comparison = flags.real === undefined ? undefined : besideReal(run, openRun(flags.real, run.root));
  return {
    json: { runId: run.id, ...realism, besideReal: comparison },
    text: paragraphs(renderSimulatedUser(realism, run), comparison && renderRealTrafficComparison(comparison)),
  };
}

async function answerProbe({ project: path, maxCalls, maxCost }: Flags): Promise<CommandReply> {
  const probes = await probeModels(await loadProject(path), {
    maxCalls,
    maxCost,
    signal: interruption(),
    onWarning: warn,
    onResult: ({ model, role }) => process.stderr.isTTY && setStatusLine(`Probed ${model} for ${role}…`),
  }).finally(() => process.stderr.isTTY && setStatusLine(''));
  const hasFailed = probes.some(({ passed, waived }) => !passed && !waived);
  return { json: { probes }, text: renderProbes(probes), exitCode: hasFailed ? EXIT.failed : EXIT.done };
}

async function answerReview(
  name: string,
  { project: path, maxCalls, maxCost, concurrency }: Flags,
): Promise<CommandReply> {
  const project = await loadProject(path);
  const options = { maxCalls, maxCost, concurrency, signal: interruption(), onWarning: warn };
  const review = await reviewRun(project, openRun(name, project.root), options);
  const isWhole = review.conversations.every(({ outcome }) => outcome !== 'undecided');
  return { json: review, text: renderReview(review), exitCode: isWhole ? EXIT.done : EXIT.insufficient };
}

function answerFit(name: string, flags: Flags): CommandReply {
  const run = openRun(name, findProjectRoot(flags));
  const manner = fitManner(run);
  const file = flags.out === undefined ? join(run.root, 'manner.yaml') : resolve(flags.out);
  writeManner(file, manner);
  const path = relative(run.root, file).replaceAll('\\', '/');
  return {
    json: { runId: run.id, file: path, manner },
    text: `Wrote ${path}.`,
    next: [[`Add "manner: ${path}" to a simulated user that a model plays.`]],
  };
}
