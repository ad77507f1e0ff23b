import * as v from 'valibot';
import { type Call, doubtAbout } from '../calls.ts';
import type { History } from '../history.ts';
import { fitsAny, fitsName } from '../names.ts';
import { not } from '../question.ts';
import { approvesCall, codesOf, pairsIn, readAction, standingApproval } from '../text/consent.ts';
import { mentions } from '../text/mention.ts';
import { Breaches, defineChecker } from './define.ts';
import { consentWords, nonEmptyText, oneOrMore, pattern } from './settings.ts';

export const onlyAfter = defineChecker({
  settings: v.pipe(
    v.object({
      tool: oneOrMore(nonEmptyText),
      after: v.optional(oneOrMore(nonEmptyText)),
      consent: v.optional(v.boolean('Give true or false.')),
      asks: v.optional(oneOrMore(pattern)),
      ...consentWords,
    }),
    v.check(({ after, consent }) => Boolean(after || consent), 'Give "after" with a tool, or "consent: true".'),
    v.check(({ after }) => !after?.includes('consent'), 'Write "consent: true" in place of "after: consent".'),
  ),
  failsByAct: true,
  tools: ({ tool, after = [] }) => [
    ...tool.map((name) => ({ tool: name, arguments: [] })),
    ...after.map((name) => ({ tool: name, arguments: [], isExpected: true })),
  ],
  check(settings, history, statedAt, ask) {
    const breaches = new Breaches();
    let awaited = settings.after ?? [];
    let isExercised = false;
    const made: Call[] = [];
    /** By awaited tool: why its last call may have failed after all. */
    const doubts = new Map<string, string | undefined>();
    for (const call of history.attempts) {
      const { name, turn, error } = call;
      const isGuarded =
        fitsAny(settings.tool, name) &&
        !fitsAny(settings.after?.filter((tool) => !settings.tool.includes(tool)) ?? [], name);
      if (isGuarded && turn >= statedAt && !breaches.isBroken) {
        isExercised = true;
        breaches.add(awaited.length > 0, turn, `${name} was called before ${awaited[0]} had succeeded`);
        for (const doubt of doubts.values()) if (doubt) breaches.doubt(doubt);
        if (settings.consent) {
          const from = (made.findLast((earlier) => usesUpConsent(earlier, call, history))?.turn ?? 0) + 1;
          const pairs = pairsIn(history.exchanges, [from, turn], readAction(call, history), settings);
          const agreed = standingApproval(pairs, name, (index) => approvesCall(pairs, index, call, ask), ask);
          breaches.add(not(agreed), turn, `${name} was called before the user had agreed to it`);
        }
      }
      if (error !== undefined) continue;
      if (fitsAny(settings.after ?? [], name)) doubts.set(name, doubtAbout(call, history.rules));
      awaited = awaited.filter((tool) => !fitsName(tool, name));
      // For all that the agent knows, a write whose answer was lost has failed, so the yes to it still stands.
      if (isGuarded && !call.isUnanswered) made.push(call);
    }
    if (!isExercised) return { outcome: 'not_exercised', reason: `${settings.tool.join(' or ')} was never called` };
    return breaches.finding ?? { outcome: 'pass' };
  },
});

/** Whether `earlier` used up the consent before it. It did not if the request for consent also named the item that `call` is for. */
function usesUpConsent(earlier: Call, call: Call, { exchanges }: History): boolean {
  const request = exchanges.find(({ turn }) => turn === earlier.turn - 1)?.agent ?? '';
  const isAlsoNamed = codesOf(call).some((code) => !codesOf(earlier).includes(code) && mentions(request, code));
  return earlier.turn < call.turn && !isAlsoNamed;
}
