import { wordSet } from '../check/text/language.ts';
import type { Message } from '../record/messages.ts';
import { withoutSecrets } from '../redact/secrets.ts';
import { describeGoal, describeValue } from '../scenario/describe.ts';
import type { PinnedLine } from '../scenario/scenario.ts';
import { splitWords } from '../util/words.ts';
import { type Brief, describeDetail, isStatedIn, listNames, openBriefs } from './brief.ts';
import { type Reading, readPlainly } from './reading.ts';
import type { UserOptions, UserSession } from './user.ts';

const PLACEHOLDER = /⟦[^⟦⟧]+⟧/g;
/** Words that may stand around a detail. None of them can agree to anything or choose it. */
const LEAD_IN = wordSet("it it's its is i i'm am my the and from to on at in");

/** Stands in a pinned line for a fact that differs between conversations, or that is private. */
export function factPlaceholder(name: string): string {
  return `⟦facts.${name}⟧`;
}

/**
 * Says the scenario's pinned lines until the conversation departs from them, and leaves every later turn to `user`.
 * What a line means rests on all that came before it, so each turn is decided from the whole conversation.
 */
export function withPinnedLines(user: UserSession, { scenario, facts, now, recorder }: UserOptions): UserSession {
  const { pinned = [] } = scenario;
  if (pinned.length === 0) return user;
  const { masker } = recorder.masks;
  const briefAt = openBriefs(scenario, facts, now);
  const factValues = new Map(Object.entries(facts).map(([name, value]) => [factPlaceholder(name), value]));
  const progress = { turn: 0, hasDeparted: false, wasReworded: false };

  function fill(text: string): string {
    return text.replace(PLACEHOLDER, (found) => describeValue(factValues.get(found) ?? masker.lookUp(found) ?? found));
  }

  /** Signs are kept: "-5" is not "5", and "Book it?" is not "Book it." */
  function isSame(recorded: string, actual: string): boolean {
    const comparable = (text: string): string =>
      withoutSecrets(masker.maskText(text)).normalize().toLowerCase().replace(/\s+/g, ' ').trim();
    return comparable(fill(recorded)) === comparable(actual);
  }

  function fits({ after, say, act }: PinnedLine, before: readonly Message[], turn: number): boolean {
    if (say && fill(say).search(PLACEHOLDER) >= 0) return false;
    if (after === undefined) return true;
    const answer = before.at(-1);
    if (answer?.role !== 'assistant') return false;
    progress.wasReworded ||= !isSame(after, answer.content);
    // After any other wording, even "Shall I go ahead?" may be about something else.
    if (!progress.wasReworded) return true;
    // A no agrees to nothing, and where no call is wanted it cannot keep the agent from the goal.
    if (
      act === 'decline' &&
      describeGoal(scenario.goal) === '' &&
      readPlainly(before, briefAt(turn)).request === 'approval'
    )
      return true;
    const recorded = before.with(-1, { role: 'assistant', content: fill(after) });
    return say !== undefined && givesAskedDetails(fill(say), [recorded, before], briefAt(turn));
  }

  /** The line that replies to `messages`. Each turn is checked once, also when middleware answered it for the user. */
  function lineAfter(messages: readonly Message[]): PinnedLine | undefined {
    const places = messages.flatMap(({ role }, index) => (role === 'user' ? index : []));
    for (; progress.turn <= places.length && !progress.hasDeparted; progress.turn++) {
      const { turn } = progress;
      const [previous, line] = [pinned[turn - 1], pinned[turn]];
      const wasSaid = !previous || isSame(previous.say ?? '', messages[places[turn - 1] ?? -1]?.content ?? '');
      progress.hasDeparted = !line || !wasSaid || !fits(line, messages.slice(0, places[turn]), turn + 1);
    }
    return progress.hasDeparted ? undefined : pinned[places.length];
  }

  return {
    hasPinnedLine: (messages) => lineAfter(messages)?.say !== undefined,
    async next(view) {
      const line = lineAfter(view.messages);
      if (!line) return user.next(view);
      const { say, act, leave } = line;
      if (say === undefined) return { type: 'leave' };
      const leaving = leave && !progress.wasReworded;
      return { type: 'say', text: fill(say), line: { kind: 'pinned' }, act: act && { kind: act }, leaving };
    },
  };
}

/** Whether both conversations plainly ask for the same details of the brief, and the line says those and nothing else. */
function givesAskedDetails(text: string, conversations: readonly (readonly Message[])[], brief: Brief): boolean {
  const line = brief.read(text);
  const readings = conversations.map((messages) => readPlainly(messages, brief));
  const isGiven = ({ request, isPlain, asked }: Reading): boolean => {
    if (request !== 'detail' || !isPlain || !asked.every((detail) => isStatedIn(line, detail))) return false;
    const known = new Set(splitWords(asked.map(describeDetail).join(' ')));
    return splitWords(text).every((word) => known.has(word) || LEAD_IN.has(word));
  };
  return readings.every(isGiven) && new Set(readings.map(({ asked }) => listNames(asked).join())).size === 1;
}
