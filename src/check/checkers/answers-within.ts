import * as v from 'valibot';
import { durationText, parseDuration } from '../../config/duration.ts';
import { grouped } from '../../util/text.ts';
import { readTimings, unjudgedReplay } from '../timings.ts';
import { defineChecker } from './define.ts';

export const answersWithin = defineChecker({
  settings: v.object({ at_most: durationText, skip_replayed: v.optional(v.boolean(), false) }),
  failsByAct: true,
  readsTimings: true,
  check({ at_most, skip_replayed }, { input }, statedAt) {
    const timings = readTimings(input.events);
    const answers = timings.answers.filter(({ turn }) => turn >= statedAt);
    const slow = answers.find(({ ms }) => ms > parseDuration(at_most));
    if (slow) {
      return { outcome: 'fail', turn: slow.turn, reason: `the answer took ${grouped(slow.ms)} ms, over ${at_most}` };
    }
    const doubt = skip_replayed ? undefined : unjudgedReplay(timings, statedAt);
    return (
      doubt ?? (answers.length > 0 ? { outcome: 'pass' } : { outcome: 'not_exercised', reason: 'no answer was timed' })
    );
  },
});
