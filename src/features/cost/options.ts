import { InvalidArgumentError, Option } from 'commander';
import { wholeNumber } from '../../command/command.ts';
import type { RunExtension } from '../../command/run-extension.ts';
import type { BudgetLimits } from './budget-guard.ts';

function amount(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('Give a number above 0 with no currency sign, such as 2.50.');
}

export function limitOptions(): Option[] {
  return [
    new Option(
      '--max-calls <n>',
      "stop before this many model calls are passed; an agent's answer is one unless it reports its usage",
    ).argParser(wholeNumber(1, 1e9)),
    new Option('--max-cost <amount>', "stop before this cost is passed, by the project file's prices").argParser(
      amount,
    ),
  ];
}

/** One budget for all the runs that the command makes, reruns included. */
export const budget: RunExtension<BudgetLimits> = {
  options: limitOptions(),
  wrap:
    (next, { maxCalls, maxCost }) =>
    async (project, options) => {
      if (maxCalls === undefined && maxCost === undefined) return next(project, options);
      const { Budget } = await import('./budget.ts');
      return next(project, new Budget({ maxCalls, maxCost }).keep(options));
    },
};

export const dryRun: RunExtension<{ dryRun?: boolean }> = {
  options: [new Option('--dry-run', 'only estimate turns, calls and cost')],
  wrap: (next, flags) => async (project, options) => {
    if (!flags.dryRun) return next(project, options);
    const [{ estimateRun }, { renderEstimate }] = await Promise.all([
      import('./estimate.ts'),
      import('./render-estimate.ts'),
    ]);
    const estimate = await estimateRun(project, options);
    return { json: estimate, text: renderEstimate(estimate) };
  },
};
