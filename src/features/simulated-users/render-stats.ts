import { lines, paint, paragraphs, table } from '../../format/terminal.ts';
import { counted } from '../../util/text.ts';
import type { ConversationStats, RealTrafficComparison } from './conversation-stats.ts';
import type { LengthSpread } from './lengths.ts';
import { VARIETY_WINDOW } from './variety.ts';
import { VERY_SHORT_WORDS, type Writing } from './writing.ts';

const NONE = '-';

type Row<Side> = [label: string, cell: (side: Side) => string];

const CONVERSATION_ROWS: Row<ConversationStats>[] = [
  ['Count', ({ conversations }) => conversations.toLocaleString('en')],
  ['Messages from the user', ({ messagesPerConversation }) => spreadText(messagesPerConversation)],
  ['Words in an answer', ({ answerWords }) => spreadText(answerWords)],
  ['Truncated', ({ truncated }) => shareText(truncated)],
];

const MESSAGE_ROWS: Row<Writing>[] = [
  ['Count', ({ count }) => count.toLocaleString('en')],
  ['Words', ({ words }) => spreadText(words)],
  ['Words, after the opening', ({ wordsAfterOpening }) => spreadText(wordsAfterOpening)],
  [`${VERY_SHORT_WORDS} words or fewer`, ({ veryShort }) => shareText(veryShort)],
  ['Questions', ({ questions }) => shareText(questions)],
  ['Please, thanks or sorry', ({ polite }) => shareText(polite)],
  ['Repeated word for word', ({ repeats }) => shareText(repeats)],
  [`Distinct words in ${VARIETY_WINDOW}`, ({ variety }) => (variety === null ? NONE : (variety * 100).toFixed(0))],
];

export function renderRealTrafficComparison({ simulated, real }: RealTrafficComparison): string {
  const hasScript = simulated.scripted.count > 0;
  const writings = [simulated.messages, real.messages, ...(hasScript ? [simulated.scripted] : [])];
  const endings = simulated.endings.flatMap(({ ending, count }, index): Row<ConversationStats>[] =>
    count > 0 || real.endings[index]?.count
      ? [[`Ended ${ending}`, (side) => shareText(side.endings[index]?.share ?? null)]]
      : [],
  );
  const heading = (...cells: string[]): string[] => cells.map((cell) => paint('bold', cell));
  return paragraphs(
    lines(
      `${paint('bold', 'Simulated beside real')} ${paint('dim', `run ${simulated.runId} beside run ${real.runId}`)}`,
      real.playedBy !== null &&
        paint('yellow', `The users of run ${real.runId} are not people: they were played by ${real.playedBy}.`),
      ...[simulated, real].map(leftOutText),
    ),
    table([
      heading('Conversations', 'simulated', 'real'),
      ...rowsOf([...CONVERSATION_ROWS, ...endings], [simulated, real]),
      [],
      heading("The user's messages", 'simulated', 'real', hasScript ? 'scripted lines' : ''),
      ...rowsOf(MESSAGE_ROWS, writings),
    ]),
    paint('dim', 'Lengths are medians, with the 90th percentile in brackets. This describes, and decides nothing.'),
  );
}

function rowsOf<Side>(rows: readonly Row<Side>[], sides: readonly Side[]): string[][] {
  return rows.map(([label, cell]) => [`  ${label}`, ...sides.map(cell)]);
}

function leftOutText({ leftOut, runId }: ConversationStats): string {
  if (leftOut === 0) return '';
  return `Left out of run ${runId}: ${counted(leftOut, 'conversation')} that the simulator or the infrastructure broke off.`;
}

function spreadText({ median, p90 }: LengthSpread): string {
  return median === null ? NONE : `${median} (${p90})`;
}

function shareText(share: number | null): string {
  return share === null ? NONE : `${Math.round(share * 100)}%`;
}
