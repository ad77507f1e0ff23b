import type { ConversationRecord } from '../../record/record.ts';
import { quantiles, sum } from '../../stats/descriptive.ts';
import { seededRandom, shuffled } from '../../stats/random.ts';
import type { Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { awaitsReply, isFarewell } from './turns.ts';

const STRATA = ['abandoned', 'long', 'ordinary'] as const;

export type Stratum = (typeof STRATA)[number];

export const MAX_DRAFTS = 1000;
/** Telling the strata apart takes the whole record, so a larger run is first thinned at random to this many. */
const MAX_READ = 5000;
const MIN_SHARE = 0.2;

export interface ConversationSample {
  chosen: { result: Result; stratum: Stratum }[];
  /** `of` counts the conversations that were read. */
  strata: { stratum: Stratum; sampled: number; of: number }[];
}

/** A larger sample with the same seed contains the smaller one. */
export function sampleConversations(run: StoredRun, size: number, seed: number): ConversationSample {
  const results = run.results();
  const [median = 0, topFifth = 0] = quantiles(
    results.map(({ turns }) => turns),
    [0.5, 0.8],
  );
  const members: Record<Stratum, Result[]> = { abandoned: [], long: [], ordinary: [] };
  for (const result of shuffled(results, seededRandom(seed)).slice(0, MAX_READ)) {
    const record = run.conversation(result);
    if (!record.events.some((event) => event.type === 'user' && event.text.trim())) continue;
    const isLong = result.turns > median && result.turns >= topFifth;
    members[isAbandoned(record) ? 'abandoned' : isLong ? 'long' : 'ordinary'].push(result);
  }
  const strata = STRATA.map((stratum) => ({ stratum, sampled: 0, of: members[stratum].length }));
  const total = sum(strata, ({ of }) => of);
  // Adams' method of apportionment, which gives every stratum one place before any gets two.
  const load = ({ sampled, of }: ConversationSample['strata'][number]): number =>
    sampled / Math.max(of / total, MIN_SHARE);
  const chosen: ConversationSample['chosen'] = [];
  while (chosen.length < size) {
    const [next] = strata.filter(({ sampled, of }) => sampled < of).sort((a, b) => load(a) - load(b));
    const result = next && members[next.stratum][next.sampled++];
    if (!result) break;
    chosen.push({ result, stratum: next.stratum });
  }
  return { chosen, strata };
}

/** The conversation broke off, or the person left a question unanswered and did not say goodbye. */
export function isAbandoned({ ending, events }: ConversationRecord): boolean {
  if (ending === 'goal_reached' || ending === 'agent_ended') return false;
  if (ending !== 'user_left' && ending !== 'unanswered') return true;
  const lastWords = events.findLast((event) => event.type === 'user');
  if (lastWords?.leaving || isFarewell(lastWords?.text ?? '')) return false;
  const last = events.at(-1);
  return ending === 'unanswered' || (last?.type === 'agent' && awaitsReply(last.text));
}
