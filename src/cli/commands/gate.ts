import { gateRun } from '../../evidence/gate/gate.ts';
import { renderGate } from '../../report/gate.ts';
import { openRun } from '../../store/runs.ts';
import { answering, type CommonFlags, command, rootOf } from '../command.ts';
import { GATE_EXIT } from '../gate-exit.ts';

export default command(
  'gate',
  'Decide a release by the rules in release.yaml',
  'gate',
  'gate latest --baseline baselines/main.json',
)
  .argument('[run]', 'an id, a unique prefix of one, or latest', 'latest')
  .option('--baseline <run or file>', 'what the rules against a baseline compare with')
  .option('--release <file>', 'the rules (default: release.yaml)')
  .action(
    answering(async (name: string, flags: CommonFlags & { baseline?: string; release?: string }) => {
      const report = await gateRun(openRun(name, rootOf(flags)), flags);
      return { json: report, text: renderGate(report), exitCode: GATE_EXIT[report.decision] };
    }),
  );
