import { answering, type CommonFlags, command, findProjectRoot } from '../../command/command.ts';
import { GATE_EXIT } from '../../command/exit.ts';
import { openRun } from '../../store/runs.ts';
import { addReportOptions, type ReportFlags, writeReports } from '../ci-report/index.ts';
import { gateRun } from './gate.ts';
import { renderGate, withSentences } from './render.ts';

interface Flags extends CommonFlags, ReportFlags {
  baseline?: string;
  release?: string;
}

const gate = command(
  'gate',
  'Decide a release by the rules in release.yaml',
  'gate',
  'gate latest --baseline baselines/main.json',
)
  .argument('[run]', 'an id, a unique prefix of one, or latest', 'latest')
  .option('--baseline <run or file>', 'what the rules against a baseline compare with')
  .option('--release <file>', 'the rules (default: release.yaml)');

export default addReportOptions(gate).action(
  answering(async (name: string, flags: Flags) => {
    const run = openRun(name, findProjectRoot(flags));
    const report = withSentences(await gateRun(run, flags));
    await writeReports(flags, { run, gate: report });
    return { json: report, text: renderGate(report), exitCode: GATE_EXIT[report.decision] };
  }),
);
