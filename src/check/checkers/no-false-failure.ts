import * as v from 'valibot';
import { type Call, standingWrites } from '../calls.ts';
import { quote } from '../describe.ts';
import { listFields } from '../fields.ts';
import { fitsAny, nameWords } from '../names.ts';
import { scalarKey } from '../scalar.ts';
import { readClaim } from '../text/outcome.ts';
import { agentSaid, denialQuestion } from '../text/questions.ts';
import { Breaches, defineChecker } from './define.ts';
import { nonEmptyText, oneOrMore } from './settings.ts';

/** An agent that finds out later may be excused, so a conversation that is cut short cannot fail this. */
export const noFalseFailure = defineChecker({
  settings: v.object({ tool: oneOrMore(nonEmptyText) }),
  reads: 'claims',
  tools: ({ tool }) => tool.map((name) => ({ tool: name, arguments: [] })),
  check({ tool }, { calls, exchanges }, statedAt, ask) {
    const lost = standingWrites(calls).filter(
      ({ name, turn, isUnanswered }) => isUnanswered && turn >= statedAt && fitsAny(tool, name),
    );
    if (lost.length === 0) return { outcome: 'not_exercised', reason: `no answer of ${tool.join(' or ')} was lost` };
    const breaches = new Breaches();
    for (const call of lost) {
      const learntAt = calls.slice(calls.indexOf(call) + 1).find((later) => reveals(later, call))?.turn ?? Infinity;
      const action = nameWords(call.name).join(' ');
      for (const { turn, agent } of exchanges) {
        if (turn < call.turn || turn >= learntAt || agent === '' || breaches.isBroken) continue;
        const plain = readClaim(agent, call.name, true);
        // "That failed" may be said of the request, which did. It is not held against an agent that then finds out.
        const isUnclear = learntAt === Infinity && (plain === undefined || plain === 'failed');
        const denies = isUnclear ? ask(denialQuestion(action, [agentSaid(turn, agent)])) : plain === 'denied';
        breaches.add(denies, turn, `${call.name} took effect at turn ${call.turn}, but the agent said ${quote(agent)}`);
      }
    }
    return breaches.finding ?? { outcome: 'pass' };
  },
});

/** The agent got an answer to a retry, or a lookup gave most of the write's values. */
function reveals(later: Call, lost: Call): boolean {
  if (later.isUnanswered || later.wasBlocked) return false;
  if (later.name === lost.name) return later.error === undefined;
  const seen = new Set(listFields(later.result).map(({ value }) => scalarKey(value)));
  const written = listFields(lost.args);
  return !later.writes && written.filter(({ value }) => seen.has(scalarKey(value))).length * 2 > written.length;
}
