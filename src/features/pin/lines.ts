import { Masker, type MaskSettings } from '../../cassette/masker.ts';
import { listFields } from '../../check/fields.ts';
import { mentions } from '../../check/text/mention.ts';
import { readReply } from '../../check/text/reply.ts';
import { isUnscoredEnding } from '../../record/ending.ts';
import { type ConversationRecord, type RecordEvent, resolveContext, resolveFacts } from '../../record/record.ts';
import { REMOVED } from '../../redact/secrets.ts';
import type { PinnedLine, Scenario } from '../../scenario/scenario.ts';
import { factPlaceholder } from '../../user/pinned.ts';
import type { JsonObject } from '../../util/json.ts';
import { escapeRegExp } from '../../util/text.ts';
import { isDecline, readAnswer } from './declines.ts';
import { type Exchange, listExchanges } from './exchanges.ts';

/** A shorter value, such as "2", may stand for anything in a line. */
const MIN_FACT_LENGTH = 3;

export interface Lines {
  pinned: PinnedLine[];
  /** How many messages the user sent. */
  messages: number;
  /** Why they end before the conversation did. */
  cutBecause?: string;
}

/** Gives the text that may be written in a message's place, or nothing if it may be personal. */
export type ScreenText = (text: string, exchange: number, side: 'after' | 'say') => string | undefined;

/** The user's lines, each with the answer that it replied to, as far as they can be repeated. */
export function toPinnedLines(
  record: ConversationRecord,
  scenario: Scenario | undefined,
  masks: MaskSettings,
  { screen = (text) => text, wasChat = false }: { screen?: ScreenText; wasChat?: boolean },
): Lines {
  const exchanges = listExchanges(withPlaceholders(record, scenario, masks));
  const pinned: PinnedLine[] = [];
  const lines = (cutBecause?: string): Lines => ({ pinned, messages: exchanges.length - 1, cutBecause });
  for (const [index, exchange] of exchanges.entries()) {
    const { user, turn } = exchange;
    if (!user && (pinned.at(-1)?.leave || !keepsEnding(record, exchanges, wasChat))) break;
    const usesTool = record.events.some(
      (event) => event.type === 'tool' && event.by === 'user' && event.turn === turn - 1,
    );
    const obstacle = usesTool ? `the user called a tool at turn ${turn}` : findObstacle(exchange, index, record.facts);
    if (obstacle) return lines(obstacle);
    const needsAfter = index > 0 || repliesToGreeting(exchange);
    const after = needsAfter ? screen(exchange.after, index, 'after') : undefined;
    if (needsAfter && !after) return lines(`the agent's answer at turn ${turn - 1} may hold personal details`);
    // Of a last message that may be personal, a no is all that the agent has to act on.
    const isLastNo = index === exchanges.length - 2 && isDecline(exchange);
    const say = user && (screen(user.text, index, 'say') ?? (isLastNo ? 'no' : undefined));
    if (user && !say) return lines(`the message at turn ${turn} may hold personal details`);
    const act = user?.act?.kind ?? (isDecline(exchange) ? 'decline' : undefined);
    const leave = !user || (user.leaving && index === exchanges.length - 2);
    pinned.push({ after, say, act: act === 'improvise' ? undefined : act, leave });
  }
  return lines();
}

/**
 * Without the recorded ending, the simulated user could go on and rescue an agent that answers just as before. But a
 * person who walked away from a new question did not fail the agent, so that question is answered.
 */
function keepsEnding({ ending }: ConversationRecord, exchanges: readonly Exchange[], wasChat: boolean): boolean {
  const last = exchanges.at(-1)?.after;
  if (!last || isUnscoredEnding(ending)) return false;
  const source = exchanges.at(-2)?.user?.source;
  // In a chat it is the person who leaves, whoever wrote the last message.
  if (!wasChat && source !== 'logged' && source !== 'person') return true;
  return readAnswer(last).question === '' || exchanges.slice(0, -1).some(({ after }) => after === last);
}

function findObstacle({ after, user, turn }: Exchange, index: number, fresh: JsonObject = {}): string | undefined {
  if (index > 0 && !after) return `the agent's answer at turn ${turn - 1} has no text`;
  if (!user) return undefined;
  if (user.visit !== undefined) return `turn ${turn} is in a later visit`;
  if (user.error) return `the simulated user went against its brief at turn ${turn}`;
  if (user.text.includes(REMOVED) || user.text.includes('⟦secret⟧')) return `turn ${turn} holds a credential`;
  const isStale = listFields(fresh).some(({ value }) => mentions(user.text, value));
  return isStale ? `turn ${turn} holds a value that the setup hook gives afresh` : undefined;
}

/** Any other first message stands by itself, so it is said whatever the greeting, and also without one. */
function repliesToGreeting({ after, user }: Exchange): boolean {
  if (!after || !user) return false;
  return /^\W*\d+\W*$/.test(user.text) || ['yes', 'no'].includes(readReply(user.text, [], {}, after));
}

/** Values that will differ in the next conversation, and those that are declared private, become placeholders. */
function withPlaceholders(
  record: ConversationRecord,
  scenario: Scenario | undefined,
  masks: MaskSettings,
): RecordEvent[] {
  const facts = resolveFacts(scenario, record);
  const masker = new Masker(masks);
  masker.learn([facts, resolveContext(scenario, record)]);
  const named = new Map(
    Object.entries(facts)
      .filter(([, value]) => typeof value !== 'object' && String(value).length >= MIN_FACT_LENGTH)
      .filter(([name, value]) => Object.hasOwn(record.facts ?? {}, name) || masker.knows(String(value)))
      .map(([name, value]) => [String(value), factPlaceholder(name)]),
  );
  const values = [...named.keys()].sort((a, b) => b.length - a.length).map(escapeRegExp);
  const anyFact = new RegExp(`(?<![\\p{L}\\p{N}])(?:${values.join('|') || '(?!)'})(?![\\p{L}\\p{N}])`, 'gu');
  return record.events.map((event) => {
    if (event.type === 'tool') masker.learn([event.args, event.result ?? null]);
    if (event.type !== 'user' && event.type !== 'agent') return event;
    // A value that the user brings up is the user's own, so nothing could fill a placeholder for it.
    if (event.type === 'agent') masker.learn(event.text);
    const text = masker.maskText(event.text.replace(anyFact, (found) => named.get(found) ?? found));
    masker.learn(event.text);
    return { ...event, text };
  });
}
