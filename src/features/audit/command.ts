import { answering, command, repeatable, wholeNumber } from '../../command/command.ts';
import { EXIT } from '../../command/exit.ts';
import { type RunningFlags, runOptionsOf } from '../../command/run-options.ts';
import { loadProject } from '../../project/load.ts';
import type { BudgetLimits } from '../cost/budget-guard.ts';
import { limitOptions } from '../cost/options.ts';
import { audit } from './audit.ts';
import { renderAudit } from './render.ts';

const auditCommand = command('audit', 'Test the suite by giving the agent known faults', 'audit', 'audit --tag refunds')
  .option('--system <name>', 'a version of the agent, from system.versions')
  .option('--user <name>', 'a simulated user, from simulated_users')
  .addOption(repeatable('--scenario <id>', 'only this scenario; * stands for anything; may be repeated'))
  .addOption(repeatable('--tag <tag>', 'only scenarios with this tag; may be repeated'))
  .option('--concurrency <n>', 'the most conversations at once', wholeNumber(1, 10_000));
for (const option of limitOptions()) auditCommand.addOption(option);

export default auditCommand.action(
  answering(async (flags: RunningFlags & BudgetLimits) => {
    const { maxCalls, maxCost } = flags;
    const report = await audit(await loadProject(flags.project), { ...runOptionsOf(flags), maxCalls, maxCost });
    return { json: report, text: renderAudit(report), exitCode: report.complete ? EXIT.done : EXIT.insufficient };
  }),
);
