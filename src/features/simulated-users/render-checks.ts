import { lines, paint, paragraphs, section, table } from '../../format/terminal.ts';
import { counted } from '../../util/text.ts';
import { outcomeText } from '../runs/index.ts';
import type { ModelProbe } from './probe.ts';
import type { ReviewedConversation, RunReview } from './review.ts';

export function renderProbes(results: readonly ModelProbe[]): string {
  if (results.length === 0) return 'The project uses no model, so there is nothing to probe.';
  const rows = results.map(({ model, role, right, of, unreadable, passed, waived }) => [
    model,
    role,
    `${right} of ${of}${unreadable ? `, ${unreadable} unreadable` : ''}`,
    passed ? paint('green', 'passed') : paint('red', waived ? 'failed, waived' : 'failed'),
  ]);
  const hasFailed = results.some(({ passed, waived }) => !passed && !waived);
  return paragraphs(
    lines(paint('bold', 'Questions with known answers'), table(rows, '  ')),
    hasFailed &&
      'A model that fails still plays users, but decides nothing in a role that it failed: those verdicts are undecided.\nName a stronger model as judge or goal_check.',
  );
}

export function renderReview({ runId, judge, conversations }: RunReview): string {
  const errors = conversations.flatMap((one) => (one.outcome === 'error' ? one : []));
  const undecided = conversations.flatMap((one) => (one.outcome === 'undecided' ? one : []));
  const rate = (all: readonly ReviewedConversation[]): string =>
    `${all.filter(({ passed }) => passed).length} of ${all.filter(({ passed }) => passed !== null).length}`;
  const reviewed = counted(conversations.length - undecided.length, 'reviewed conversation');
  const rest = conversations.filter(({ outcome }) => outcome !== 'error');
  return paragraphs(
    lines(
      undecided.length < conversations.length &&
        paint('bold', `The simulated user went against its brief in ${errors.length} of ${reviewed}.`),
      paint('dim', `run ${runId} · reviewed by ${judge}`),
      errors.length > 0 && `${rate(conversations)} passed in all, and ${rate(rest)} without those.`,
      undecided[0] && paint('yellow', `${undecided.length} could not be reviewed. ${undecided[0].reason}`),
    ),
    section(
      'Errors',
      errors.map(({ scenario, replicate, turn, passed, reason }) => [
        `${scenario} #${replicate}`,
        `turn ${turn}`,
        outcomeText(passed),
        reason,
      ]),
      Infinity,
    ),
  );
}
