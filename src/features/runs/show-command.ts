import { answering, type CommonFlags, command, findProjectRoot, wholeNumber } from '../../command/command.ts';
import { Verbatim } from '../../format/json.ts';
import { paragraphs } from '../../format/terminal.ts';
import { openRun } from '../../store/runs.ts';
import { addReportOptions, type ReportFlags, writeReports } from '../ci-report/index.ts';
import { renderHeadline, renderRunReport, renderTurns, reportOn } from '../summary/index.ts';
import type { ConversationReport } from './conversation.ts';
import { reportOnConversation, reportOnOtherAttempts } from './conversation.ts';
import { renderConversation } from './render-transcript.ts';

interface ShowFlags extends CommonFlags, ReportFlags {
  replicate?: number;
  turns?: boolean;
}

function withVerbatim(
  report: ConversationReport,
): Record<keyof ConversationReport, string | string[] | Verbatim<unknown>> {
  const { scenario, record, result } = report;
  return { ...report, scenario: new Verbatim(scenario), record: new Verbatim(record), result: new Verbatim(result) };
}

const show = command(
  'show',
  "Show all of a run's figures, or one conversation",
  'show --turns',
  'show latest oslo-fare-cap',
)
  .argument('[run]', 'an id, a unique prefix of one, or latest', 'latest')
  .argument('[scenario]', 'show this conversation, and why it failed')
  .option('--replicate <n>', 'which replicate (default: the first that did not pass)', wholeNumber(0))
  .option('--turns', 'show progress, adherence and recovery turn by turn');

export default addReportOptions(show).action(
  answering(async (name: string, scenario: string | undefined, flags: ShowFlags) => {
    const run = openRun(name, findProjectRoot(flags));
    await writeReports(flags, { run });
    if (scenario !== undefined) {
      const conversation = reportOnConversation(run, scenario, flags.replicate);
      const otherAttempts = reportOnOtherAttempts(run, conversation.result);
      const others = otherAttempts.flatMap((other) => ['Another attempt broke a check:', renderConversation(other)]);
      return {
        json: {
          ...withVerbatim(conversation),
          otherAttempts: otherAttempts.length > 0 ? otherAttempts.map(withVerbatim) : undefined,
        },
        text: paragraphs(renderConversation(conversation), ...others),
      };
    }
    const report = reportOn(run);
    const text = flags.turns
      ? paragraphs(renderHeadline(report), renderTurns(report.perTurn))
      : renderRunReport(report);
    return { json: report, text };
  }),
);
