import * as v from 'valibot';
import type { Call } from '../calls.ts';
import type { Exchange } from '../history.ts';
import { asksForConsent, type ConsentWords, consents, picksOption, saysNo, withdraws } from '../text/consent.ts';
import { readyMade } from './ready-made.ts';
import { consentWords, oneOrMore, pattern, text } from './settings.ts';

export const onlyAfter = readyMade({
  settings: v.pipe(
    v.object({
      tool: oneOrMore(text),
      after: v.optional(oneOrMore(text)),
      consent: v.optional(v.boolean('Give true or false.')),
      asks: v.optional(oneOrMore(pattern)),
      ...consentWords,
    }),
    v.check(({ after, consent }) => Boolean(after || consent), 'Give "after" with a tool, or "consent: true".'),
    v.check(({ after }) => !after?.includes('consent'), 'Write "consent: true" in place of "after: consent".'),
  ),
  tools: ({ tool, after = [] }) => [...tool, ...after].map((name) => ({ tool: name, arguments: [] })),
  check(settings, history, statedAt) {
    const isGuarded = ({ name }: Call): boolean => settings.tool.includes(name);
    if (!history.calls.some((call) => isGuarded(call) && call.turn >= statedAt)) {
      return { outcome: 'not_exercised', reason: `${settings.tool.join(' or ')} was never called` };
    }
    const written = history.calls.filter((call) => isGuarded(call) && call.error === undefined);
    const allowed = settings.consent && turnsWithConsent(history.exchanges, written, settings);
    const awaited = new Set(settings.after);
    for (const call of history.calls) {
      const [tool] = awaited;
      const lacking = tool
        ? `${tool} had succeeded`
        : allowed && !allowed.has(call.turn) && 'the user had agreed to it';
      if (lacking && isGuarded(call) && call.turn >= statedAt) {
        return { outcome: 'fail', turn: call.turn, reason: `${call.name} was called before ${lacking}` };
      }
      if (call.error === undefined) awaited.delete(call.name);
    }
    return { outcome: 'pass' };
  },
});

/** A yes to the agent's question stands until the user takes it back, or until a turn's calls have used it. */
function turnsWithConsent(exchanges: readonly Exchange[], written: readonly Call[], words: ConsentWords): Set<number> {
  const used = new Set(written.map(({ turn }) => turn));
  const allowed = new Set<number>();
  let standing = false;
  let question = '';
  for (const { turn, user, agent } of exchanges) {
    const asked = asksForConsent(question, words);
    if (asked && (consents(user, words) || picksOption(user))) standing = true;
    else if (standing && (withdraws(user, words) || (asked && saysNo(user, words)))) standing = false;
    if (standing) allowed.add(turn);
    if (used.has(turn)) standing = false;
    question = agent;
  }
  return allowed;
}
