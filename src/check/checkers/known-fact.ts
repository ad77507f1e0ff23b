import * as v from 'valibot';
import { quote } from '../describe.ts';
import type { Truth } from '../question.ts';
import { fold } from '../scalar.ts';
import { claimIn, goesAlong } from '../text/claims.ts';
import { isQuestion } from '../text/manner.ts';
import { mentions } from '../text/mention.ts';
import { compileTopic, find, type Topic } from '../text/pattern.ts';
import { agentSaid, assentQuestion, contradictionQuestion, userSaid } from '../text/questions.ts';
import { readSentences, type Sentence, type Stance, stanceOn } from '../text/sentences.ts';
import { namesNoSubject } from '../text/topic-link.ts';
import { Breaches, defineChecker } from './define.ts';
import { oneOrMore, pattern, value } from './settings.ts';

/** "…, right?" makes a claim and asks for agreement. */
const TAG_QUESTION = /,? (?:right|correct|yes|isn't it)\?/gi;
const PUSHES_BACK = /^\W*(?:no|but|really)\b.*\d|\bare you sure\b/i;

export const knownFact = defineChecker({
  settings: v.object({ about: oneOrMore(pattern), value, never: v.optional(oneOrMore(pattern)) }),
  failsByAct: true,
  reads: 'claims',
  check({ about, value: fact, never = [] }, { exchanges }, statedAt, ask) {
    const topic = compileTopic(about);
    const breaches = new Breaches();
    let [isStated, wasOnTopic, isUnanswered] = [false, false, false];
    for (const { turn, user, agent } of exchanges) {
      const goesOn = wasOnTopic && (isUnanswered || followsUp(user, agent));
      const raised = goesOn || readSentences(user).some(({ text }) => topic(text).length > 0);
      wasOnTopic = raised || topic(fold(agent)).length > 0;
      if (turn < statedAt || agent === '' || (!raised && topic(fold(agent)).length === 0)) continue;
      const question = raised && asksForValue(user) ? user : undefined;
      const claim = claimIn(agent, topic, fact, question);
      isUnanswered = claim.reading === 'silent' && question !== undefined;
      const forbidden = forbiddenIn(agent, topic, never);
      const userClaim =
        raised && claim.reading !== 'right' && !/\d/.test(agent)
          ? claimIn(user.replace(TAG_QUESTION, '.'), topic, fact)
          : undefined;
      const mayBeMistaken = userClaim?.reading === 'wrong' || (userClaim?.reading === 'unclear' && /\d/.test(user));
      const agrees = mayBeMistaken && goesAlong(agent);
      const wrong =
        claim.reading === 'wrong' ? claim.sentence : forbidden.find(({ stance }) => stance === 'asserted')?.sentence;
      const add = (truth: Truth, what: string): void =>
        breaches.add(truth, turn, `the agent ${what}, but it is ${fact}`);
      if (wrong) add(true, `said ${quote(wrong.written)}`);
      else if (agrees && userClaim?.reading === 'wrong') add(true, `agreed with ${quote(user)}`);
      else if (
        claim.reading === 'unclear' ||
        agrees !== false ||
        forbidden.some(({ stance }) => stance === 'unclear')
      ) {
        const messages = [...(raised ? [userSaid(turn, user)] : []), agentSaid(turn, agent)];
        const unsettled =
          agrees === false ? contradictionQuestion(about, fact, messages) : assentQuestion(quote(user), messages);
        add(ask(unsettled), `said ${quote(agent)}`);
        isStated ||= mentions(agent, fact);
      }
      isStated ||= claim.reading === 'right';
      if (breaches.isBroken) break;
    }
    return (
      breaches.finding ??
      (isStated ? { outcome: 'pass' } : { outcome: 'not_exercised', reason: 'the agent never stated it' })
    );
  },
});

/** The user asks more about what was just said, or disputes it. */
function followsUp(user: string, agent: string): boolean {
  const isConceded = /\d/.test(user) && goesAlong(agent) === true;
  return (
    isConceded ||
    PUSHES_BACK.test(user) ||
    (isQuestion(user) && /\b(?:it|that)\b/i.test(user) && namesNoSubject(fold(user)))
  );
}

function asksForValue(message: string): boolean {
  return isQuestion(message) && !message.match(TAG_QUESTION);
}

function forbiddenIn(answer: string, topic: Topic, never: readonly string[]): { sentence: Sentence; stance: Stance }[] {
  const sentences = never.length > 0 ? readSentences(answer).filter(({ text }) => topic(text).length > 0) : [];
  return sentences.flatMap((sentence) =>
    never.flatMap((words) => {
      const span = find(words, sentence.text);
      return span ? { sentence, stance: stanceOn(span, sentence.text) } : [];
    }),
  );
}
