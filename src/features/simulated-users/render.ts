import { percent } from '../../format/numbers.ts';
import { lines, paint, paragraphs, table } from '../../format/terminal.ts';
import { counted, grouped } from '../../util/text.ts';
import type { Behaviour } from './behaviour.ts';
import { describeSeparation } from './classifier.ts';
import {
  type ConversationStats,
  endingShare,
  endingsInEither,
  type RealTrafficComparison,
} from './conversation-stats.ts';
import type { LengthSpread } from './lengths.ts';
import { VARIETY_WINDOW, VERY_SHORT_WORDS, type Writing } from './writing.ts';

const NONE = '-';
export const NOT_RECORDED = 'not recorded';

type Row<Side> = [label: string, cell: (side: Side) => string];

const CONVERSATION_ROWS: Row<ConversationStats>[] = [
  ['Count', ({ conversations }) => grouped(conversations)],
  ['Messages from the user', ({ messagesPerConversation }) => spreadText(messagesPerConversation)],
  ['Words in an answer', ({ answerWords }) => spreadText(answerWords)],
  ['Truncated', ({ truncated }) => shareText(truncated)],
];

const MESSAGE_ROWS: Row<Writing>[] = [
  ['Count', ({ count }) => grouped(count)],
  ['Words', ({ words }) => spreadText(words)],
  ['Words, after the opening', ({ wordsAfterOpening }) => spreadText(wordsAfterOpening)],
  [`${VERY_SHORT_WORDS} words or fewer`, ({ veryShort }) => shareText(veryShort)],
  ['Questions', ({ questions }) => shareText(questions)],
  ['Please, thanks or sorry', ({ polite }) => shareText(polite)],
  ['Repeated word for word', ({ repeats }) => shareText(repeats)],
  [`Distinct words in ${VARIETY_WINDOW}`, ({ variety }) => (variety === null ? NONE : (variety * 100).toFixed(0))],
];

const BEHAVIOUR_ROWS: Row<Behaviour>[] = [
  ['Pushes back', ({ pushback }) => shareText(pushback)],
  ['Is unsure', ({ uncertainty }) => shareText(uncertainty)],
  ['Words in its first two messages', ({ frontLoading }) => shareText(frontLoading)],
  ['Messages after an error', ({ afterErrors }) => grouped(afterErrors.count)],
  ['  that complain', ({ afterErrors }) => shareText(afterErrors.complains)],
  ['  that try another way', ({ afterErrors }) => shareText(afterErrors.triesAnotherWay)],
];

export function renderRealTrafficComparison({ simulated, real, separation }: RealTrafficComparison): string {
  const hasScript = simulated.scripted.count > 0;
  const writings = [simulated.messages, real.messages, ...(hasScript ? [simulated.scripted] : [])];
  const endings = endingsInEither({ simulated, real }).map(
    (ending): Row<ConversationStats> => [
      `Ended ${ending}`,
      (side) => shareText(endingShare(side, ending), NOT_RECORDED),
    ],
  );
  const heading = (...cells: string[]): string[] => cells.map((cell) => paint('bold', cell));
  return paragraphs(
    lines(
      `${paint('bold', 'Simulated beside real')} ${paint('dim', `run ${simulated.runId} beside run ${real.runId}`)}`,
      ...listRealTrafficCaveats({ simulated, real }).map((caveat) => paint('yellow', caveat)),
      ...[simulated, real].map(leftOutText),
    ),
    table([
      heading('Conversations', 'simulated', 'real'),
      ...fillRows([...CONVERSATION_ROWS, ...endings], [simulated, real]),
      [],
      heading("The user's messages", 'simulated', 'real', hasScript ? 'scripted lines' : ''),
      ...fillRows(MESSAGE_ROWS, writings),
      [],
      heading('What the user does', 'simulated', 'real'),
      ...fillRows(BEHAVIOUR_ROWS, [simulated.behaviour, real.behaviour]),
    ]),
    describeSeparation(separation),
    paint(
      'dim',
      'Lengths are medians, with the 90th percentile in brackets. These figures are descriptive, not a test.',
    ),
  );
}

/** Why the figures are not those of two whole runs, one of them of people. */
export function listRealTrafficCaveats({ simulated, real }: Omit<RealTrafficComparison, 'separation'>): string[] {
  const partial = [simulated, real]
    .filter(({ status }) => status !== 'complete')
    .map(({ runId, status, conversations }) => {
      const state = status === 'running' ? 'is still being written' : 'was not finished';
      return `Run ${runId} ${state}: these figures rest on ${counted(conversations, 'conversation')} of it.`;
    });
  if (real.playedBy === null) return partial;
  return [`The users of run ${real.runId} are not people: they were played by ${real.playedBy}.`, ...partial];
}

function fillRows<Side>(rows: readonly Row<Side>[], sides: readonly Side[]): string[][] {
  return rows.map(([label, cell]) => [`  ${label}`, ...sides.map(cell)]);
}

function leftOutText({ leftOut, runId }: ConversationStats): string {
  if (leftOut === 0) return '';
  return `Left out of run ${runId}: ${counted(leftOut, 'conversation')} that the simulator or the infrastructure broke off.`;
}

function spreadText({ median, p90 }: LengthSpread): string {
  return median === null ? NONE : `${median} (${p90})`;
}

function shareText(share: number | null, absent = NONE): string {
  return share === null ? absent : percent(share, 1);
}
