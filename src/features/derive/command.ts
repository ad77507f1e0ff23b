import { statSync } from 'node:fs';
import { answering, type CommonFlags, command, findProjectRoot, wholeNumber } from '../../command/command.ts';
import { setStatusLine, warn } from '../../command/output.ts';
import { addLimitOptions } from '../../command/run-options.ts';
import { Budget } from '../../run/budget/budget.ts';
import type { BudgetLimits } from '../../run/budget/guard.ts';
import { openRun } from '../../store/runs.ts';
import { messageOf } from '../../util/errors.ts';
import { Fault } from '../../util/fault.ts';
import { type DeriveOptions, deriveScenarios } from './derive.ts';
import { renderDerivation } from './render.ts';

type Flags = CommonFlags & BudgetLimits & DeriveOptions;

function showProgress(done: number, of: number): void {
  if (process.stderr.isTTY) setStatusLine(done < of ? `${done} of ${of} drafted…` : '');
}

const derive = command(
  'derive',
  'Draft scenarios from imported conversations',
  'scenarios derive latest',
  'scenarios derive latest --sample 50 --seed 1 --no-model',
)
  .argument('[run]', 'an imported run: its id, a unique prefix, or latest', 'latest')
  .option('--sample <count>', 'how many conversations (default: 20)', wholeNumber())
  .option('--seed <number>', 'picks the sample (default: 0)', wholeNumber(0, Number.MAX_SAFE_INTEGER))
  .option('--out <folder>', 'where the drafts go (default: drafts/)')
  .option('--no-model', "send nothing to the project's model")
  .option('--verbatim', "copy lines and values that may be personal, for logs with no real people's details")
  .option('--concurrency <count>', 'the most model calls at once (default: 8)', wholeNumber(1, 1000));

export default addLimitOptions(derive).action(
  answering(async (name: string, { project, ...flags }: Flags) => {
    const run = openRun(name, findProjectRoot({ project }));
    const projectFile = project && statSync(project).isFile() ? project : undefined;
    const budget = new Budget(flags);
    const derivation = await deriveScenarios(run, {
      ...flags,
      projectFile,
      onProgress: showProgress,
      onWarning: warn,
      wrapModel: (...model) => budget.wrapModel(...model),
    }).catch((error: unknown) => {
      // A spent budget is not bad input. The message says how to go on.
      throw budget.guard.refusal ? new Fault('infrastructure_error', messageOf(error)) : error;
    });
    return { json: derivation, text: renderDerivation(derivation) };
  }),
);
