import { reportOnConversation } from '../../evidence/conversation.ts';
import { reportOn } from '../../evidence/run-report.ts';
import { renderRunReport } from '../../report/run-report.ts';
import { renderHeadline } from '../../report/summary.ts';
import { paragraphs } from '../../report/terminal.ts';
import { renderConversation } from '../../report/transcript.ts';
import { renderTurns } from '../../report/turns.ts';
import { openRun } from '../../store/runs.ts';
import { answering, type CommonFlags, command, rootOf, wholeNumber } from '../command.ts';

export default command(
  'show',
  "Show a run's summary, or one conversation",
  'show',
  'show --turns',
  'show latest oslo-fare-cap',
)
  .argument('[run]', 'an id, a unique prefix of one, or latest', 'latest')
  .argument('[scenario]', 'show this conversation, and why it failed')
  .option('--replicate <n>', 'which replicate (default: the first that did not pass)', wholeNumber(0))
  .option('--turns', 'show progress, adherence and recovery turn by turn')
  .action(
    answering(
      (name: string, scenario: string | undefined, flags: CommonFlags & { replicate?: number; turns?: boolean }) => {
        const run = openRun(name, rootOf(flags));
        if (scenario !== undefined) {
          const conversation = reportOnConversation(run, scenario, flags.replicate);
          return { json: conversation, text: renderConversation(conversation) };
        }
        const report = reportOn(run);
        const text = flags.turns
          ? paragraphs(renderHeadline(report), renderTurns(report.perTurn))
          : renderRunReport(report);
        return { json: report, text };
      },
    ),
  );
