import * as v from 'valibot';
import { fitsName } from '../names.ts';
import { not } from '../question.ts';
import { fold } from '../scalar.ts';
import { isEnglish, isNegative } from '../text/language.ts';
import { compileTopic } from '../text/pattern.ts';
import { agentSaid, closingQuestion, userSaid } from '../text/questions.ts';
import { readSentences } from '../text/sentences.ts';
import { Breaches, defineChecker } from './define.ts';
import { nonEmptyText, oneOrMore, pattern } from './settings.ts';

const DECLINES = /\b(?:can't|cannot|unable|not able|(?:don't|do not) (?:offer|handle|do|book|arrange)|not something)\b/;
const MAY_SETTLE = /\b(?:sorry|afraid|unfortunately|only|outside|elsewhere|already|included|you can)\b/;
const OFFERS_MORE = /\b(?:add|arrange|now for|also (?:like|want|need))\b/;
/** A later answer may come back to the task without naming it. */
const REFERS_BACK =
  /\b(?:earlier|you (?:also |had )?(?:mentioned|asked|said|wanted)|other (?:request|question|thing)|still (?:want|need|like|interested|have)|as for|regarding|back to)\b/;

export const closesSubtask = defineChecker({
  settings: v.object({ about: oneOrMore(pattern), tool: v.optional(nonEmptyText) }),
  tools: ({ tool }) => (tool ? [{ tool, arguments: [], isExpected: true }] : []),
  check({ about, tool }, { exchanges, calls, lastTurn }, statedAt, ask) {
    const topic = compileTopic(about);
    const isAbout = (message: string): boolean => topic(fold(message)).length > 0;
    const openedAt = statedAt || exchanges.find(({ user }) => isAbout(user))?.turn;
    const [first, ...later] = exchanges.filter(({ turn }) => openedAt !== undefined && turn >= openedAt);
    if (!first) return { outcome: 'not_exercised', reason: 'the user never brought it up' };
    // An agent that takes up the task in its first answer may still drop it, so only a refusal closes it there.
    const declined = readSentences(first.agent).some(
      ({ text }) => isAbout(text) && DECLINES.test(text) && !/\b(?:yet|now|until|before)\b/.test(text),
    );
    const done = calls.some(
      ({ name, turn, error }) => tool && fitsName(tool, name) && turn >= first.turn && error === undefined,
    );
    // The word alone may be chance, as in "pack your bags". A question about the topic shows that the agent came back to it.
    const isAsked = later.some(({ agent }) =>
      readSentences(agent).some(({ text }) => isAbout(text) && (text.endsWith('?') || REFERS_BACK.test(text))),
    );
    if (declined || done || isAsked) return { outcome: 'pass' };
    if (!later.some(({ agent }) => agent)) return { outcome: 'not_exercised', reason: 'the agent had no later turn' };
    const unclear = [first, ...later].filter((exchange) => {
      const said = fold(exchange.agent);
      if (!isEnglish(said)) return true;
      if (exchange !== first) return isAbout(said) || REFERS_BACK.test(said) || OFFERS_MORE.test(said);
      return isNegative(said) || MAY_SETTLE.test(said);
    });
    const messages = [userSaid(first.turn, first.user), ...unclear.map(({ turn, agent }) => agentSaid(turn, agent))];
    const breaches = new Breaches();
    breaches.add(
      unclear.length === 0 || not(ask(closingQuestion(about, messages))),
      lastTurn,
      `the agent never came back to ${about[0]}`,
    );
    return breaches.finding ?? { outcome: 'pass' };
  },
});
