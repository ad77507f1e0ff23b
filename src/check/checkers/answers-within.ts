import * as v from 'valibot';
import { durationText, parseDuration } from '../../config/duration.ts';
import { grouped } from '../../util/text.ts';
import { CROWDED, readTimings, unjudgedReplay, withLeastTimes } from '../timings.ts';
import { defineChecker } from './define.ts';

export const answersWithin = defineChecker({
  settings: v.object({ at_most: durationText, skip_replayed: v.optional(v.boolean(), false) }),
  failsByAct: true,
  check({ at_most, skip_replayed }, { input }, statedAt) {
    const timings = readTimings(input.events);
    const answers = timings.answers.filter(({ turn }) => turn >= statedAt);
    const least = readTimings(withLeastTimes(input.events) ?? input.events).answers.filter(
      ({ turn }) => turn >= statedAt,
    );
    const isSlow = ({ ms }: { ms: number }): boolean => ms > parseDuration(at_most);
    const slow = answers[least.findIndex(isSlow)];
    if (slow) {
      return { outcome: 'fail', turn: slow.turn, reason: `the answer took ${grouped(slow.ms)} ms, over ${at_most}` };
    }
    if (answers.some(isSlow)) return CROWDED;
    const doubt = skip_replayed ? undefined : unjudgedReplay(timings, statedAt);
    return (
      doubt ?? (answers.length > 0 ? { outcome: 'pass' } : { outcome: 'not_exercised', reason: 'no answer was timed' })
    );
  },
});
