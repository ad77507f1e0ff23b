import { Option } from 'commander';
import { EXIT, GATE_EXIT } from '../../command/exit.ts';
import type { RunExtension } from '../../command/run-extension.ts';
import { paragraphs } from '../../format/terminal.ts';
import { InputError } from '../../util/errors.ts';

interface Flags {
  gate?: boolean;
  release?: string;
  baseline?: string;
  against?: string | true;
}

export const gate: RunExtension<Flags> = {
  options: [
    new Option('--gate', 'then decide a release by the rules in release.yaml'),
    new Option('--release <file>', 'gate by these rules').implies({ gate: true }),
    new Option('--baseline <run or file>', 'what the gate compares with (default: that of --against)'),
  ],
  wrap: (next, flags) => async (project, options) => {
    if (!flags.gate && flags.baseline !== undefined) {
      throw new InputError('--baseline is for --gate. To check a pull request, use --against.');
    }
    if (!flags.gate) return next(project, options);
    const { prepareGate } = await import('../../features/gate/gate.ts');
    const { renderGate, withSentences } = await import('../../features/gate/render.ts');
    const { baselineFile } = await import('../../features/baseline/save.ts');
    const against = flags.against === true ? baselineFile(project, options) : flags.against;
    const decide = await prepareGate(project, { release: flags.release, baseline: flags.baseline ?? against });
    const reply = await next(project, options);
    if (!reply.run) {
      const text = paragraphs(reply.text, 'Nothing was gated: that takes exactly one run.');
      return { ...reply, text, exitCode: reply.exitCode || EXIT.insufficient };
    }
    const report = decide(reply.run);
    // A failure of either check outranks a lack of evidence, and an incomplete run never exits 0.
    const codes = [GATE_EXIT[report.decision], reply.exitCode ?? EXIT.done];
    return {
      ...reply,
      json: { ...reply.json, gate: withSentences(report) },
      text: paragraphs(reply.text, renderGate(report, { afterSummary: true })),
      exitCode: codes.includes(EXIT.failed) ? EXIT.failed : Math.max(...codes),
    };
  },
};
