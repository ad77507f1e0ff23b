import { answering, command } from '../../command/command.ts';
import { EXIT } from '../../command/exit.ts';
import { addSuiteOptions, type RunningFlags, toRunOptions } from '../../command/run-options.ts';
import { loadProject } from '../../project/load.ts';
import { audit } from './audit.ts';
import { auditSteps, renderAudit, wasTried } from './render.ts';

const auditCommand = command(
  'audit',
  'Test the suite by giving the agent known faults',
  'audit',
  'audit --tag refunds',
);

export default addSuiteOptions(auditCommand).action(
  answering(async (flags: RunningFlags) => {
    const report = await audit(await loadProject(flags.project), toRunOptions(flags));
    const exitCode = report.complete && report.faults.some(wasTried) ? EXIT.done : EXIT.insufficient;
    return { json: report, text: renderAudit(report), next: auditSteps(report), exitCode };
  }),
);
