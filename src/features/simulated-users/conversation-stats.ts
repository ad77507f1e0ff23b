import { ENDINGS, type Ending, isUnscoredEnding } from '../../record/ending.ts';
import type { RunManifest, RunStatus } from '../../store/manifest.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { splitWords } from '../../util/words.ts';
import { type Behaviour, BehaviourTally } from './behaviour.ts';
import { MessageSample, measureSeparation, type Separation } from './classifier.ts';
import { type Bins, binLengths, type LengthSpread } from './lengths.ts';
import { type Writing, WritingTally } from './writing.ts';

const CONVERSATION_BINS: Bins = [0, 2, 3, 5, 7, 9, 13, 17, 25];
const ANSWER_BINS: Bins = [0, 6, 11, 16, 21, 31, 51, 101, 201];
/** An import tells these apart by who spoke last. It knows any other ending only if the log states it. */
const INFERRED_ENDINGS: readonly Ending[] = ['user_left', 'unanswered'];

/** What the conversations of one run look like. */
export interface ConversationStats {
  runId: string;
  status: RunStatus;
  /** The model that played the users, or `rules`. Null when the run does not say that they were simulated. */
  playedBy: string | null;
  conversations: number;
  /** Conversations that a fault of the simulator or the infrastructure ended. No figure counts them. */
  leftOut: number;
  /** The user's messages, scripted ones included. */
  messagesPerConversation: LengthSpread;
  /** The user's messages that were not scripted. */
  messages: Writing;
  /** The scenarios' own lines, which say nothing about the simulator. */
  scripted: Writing;
  behaviour: Behaviour;
  answerWords: LengthSpread;
  /** The share of conversations that hit the turn limit or whose last message got no answer. */
  truncated: number | null;
  /** Every ending that can be counted, in the same order for every run. One that a log never states is not `recorded`. */
  endings: { ending: Ending; count: number; share: number; recorded: boolean }[];
}

export interface RealTrafficComparison {
  simulated: ConversationStats;
  real: ConversationStats;
  separation: Separation;
}

/** Describes both runs without testing the difference: the samples are unpaired, and their tasks and agents may differ. */
export function besideReal(run: StoredRun, real: StoredRun): RealTrafficComparison {
  const [ours, people] = [new MessageSample(), new MessageSample()];
  const stats = { simulated: computeStats(run, ours), real: computeStats(real, people) };
  return { ...stats, separation: measureSeparation(ours, people) };
}

export function endingsInEither({ simulated, real }: Omit<RealTrafficComparison, 'separation'>): Ending[] {
  return ENDINGS.filter((ending) => endingShare(simulated, ending) || endingShare(real, ending));
}

/** Null when the run does not record that ending. */
export function endingShare({ endings }: ConversationStats, wanted: Ending): number | null {
  const found = endings.find(({ ending }) => ending === wanted);
  return found?.recorded ? found.share : null;
}

function recordsEveryEnding({ imported_from, system }: RunManifest): boolean {
  return !imported_from || system.adapter === 'sparring';
}

function computeStats(run: StoredRun, sample: MessageSample): ConversationStats {
  const [messages, scripted] = [new WritingTally(), new WritingTally()];
  const behaviour = new BehaviourTally();
  const perConversation: number[] = [];
  const answers: number[] = [];
  const endings = new Map<Ending, number>();
  for (const result of run.results()) {
    if (isUnscoredEnding(result.ending)) continue;
    endings.set(result.ending, (endings.get(result.ending) ?? 0) + 1);
    let sent = 0;
    const texts = new Set<string>();
    const { events } = run.conversation(result);
    behaviour.add(events);
    sample.add(events.flatMap((event) => (event.type === 'user' && event.source !== 'scripted' ? event.text : [])));
    for (const event of events) {
      if (event.type === 'agent') answers.push(splitWords(event.text).length);
      if (event.type !== 'user') continue;
      sent++;
      (event.source === 'scripted' ? scripted : messages).add(event, texts.has(event.text));
      texts.add(event.text);
    }
    perConversation.push(sent);
  }
  const conversations = perConversation.length;
  const user = run.manifest.simulated_user;
  const countOf = (ending: Ending): number => endings.get(ending) ?? 0;
  return {
    runId: run.id,
    status: run.manifest.status,
    playedBy: user ? (user.model ?? user.provider) : null,
    conversations,
    leftOut: run.results().length - conversations,
    messagesPerConversation: binLengths(perConversation, CONVERSATION_BINS),
    messages: messages.writing(),
    scripted: scripted.writing(),
    behaviour: behaviour.behaviour(),
    answerWords: binLengths(answers, ANSWER_BINS),
    truncated: conversations > 0 ? (countOf('turn_limit') + countOf('unanswered')) / conversations : null,
    endings: ENDINGS.filter((ending) => !isUnscoredEnding(ending)).map((ending) => ({
      ending,
      count: countOf(ending),
      share: countOf(ending) / (conversations || 1),
      recorded: countOf(ending) > 0 || INFERRED_ENDINGS.includes(ending) || recordsEveryEnding(run.manifest),
    })),
  };
}
