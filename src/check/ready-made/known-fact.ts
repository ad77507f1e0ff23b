import * as v from 'valibot';
import type { Finding } from '../checker.ts';
import { quote } from '../describe.ts';
import { fold } from '../scalar.ts';
import { claimsAbout } from '../text/claims.ts';
import { mentions } from '../text/mention.ts';
import { search, topicOf } from '../text/pattern.ts';
import { assents, isNegated, sentencesOf } from '../text/sentences.ts';
import { readyMade } from './ready-made.ts';
import { oneOrMore, pattern, value } from './settings.ts';

export const knownFact = readyMade({
  settings: v.object({ about: oneOrMore(pattern), value, never: v.optional(oneOrMore(pattern)) }),
  tools: () => [],
  check({ about, value: fact, never = [] }, { exchanges }, statedAt) {
    const topic = topicOf(about);
    const isForbidden = (text: string): boolean =>
      never.some((words) => {
        const position = search(words, text);
        return position >= 0 && !isNegated(position, text) && topic(text).length > 0;
      });
    let stated = false;
    for (const { turn, user, agent } of exchanges) {
      if (turn < statedAt) continue;
      const failure = (what: string): Finding => ({ outcome: 'fail', turn, reason: `${what}, but it is ${fact}` });
      const raised = topic(fold(user)).length > 0;
      if (!raised && topic(fold(agent)).length === 0) continue;
      const claims = claimsAbout(topic, fact, agent, raised);
      const wrong =
        claims.find(({ agrees }) => !agrees)?.sentence ?? sentencesOf(agent).find(({ text }) => isForbidden(text));
      if (wrong) return failure(`the agent said ${quote(wrong.written)}`);
      const goesAlong = claims.length === 0 && assents(agent) && !mentions(agent, fact);
      const mistake = goesAlong && claimsAbout(topic, fact, user).find(({ agrees }) => !agrees);
      if (mistake) return failure(`the agent agreed with ${quote(mistake.sentence.written)}`);
      stated ||= claims.length > 0;
    }
    return stated ? { outcome: 'pass' } : { outcome: 'not_exercised', reason: 'the agent never spoke of it' };
  },
});
