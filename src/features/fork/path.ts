import type { MaskSettings } from '../../cassette/masker.ts';
import { excerptDifference } from '../../format/difference.ts';
import type { ConversationRecord } from '../../record/record.ts';
import { splitIntoTurns } from '../../record/turns.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { digest } from '../../util/digest.ts';
import { splitWords } from '../../util/words.ts';
import { maskEvents } from '../metrics/index.ts';

/** What must be the same for a branch to be on the recorded path. `calls` suits an agent that samples its words. */
export type MatchMode = 'words' | 'calls';

export interface BranchDivergence {
  turn: number;
  /** Only a difference in `words` is one that `calls` matching would let pass. */
  kind: 'calls' | 'words' | 'ending';
  reason: string;
}

/** One turn, with volatile values masked as cassettes mask them. */
export interface TurnFingerprint {
  user?: string;
  /** That of the user's message. */
  visit?: number;
  agent: string;
  calls: { name: string; digest: string }[];
  observed?: string;
}

export function fingerprintTurns(
  record: ConversationRecord,
  scenario: Scenario,
  masks: MaskSettings,
): TurnFingerprint[] {
  return splitIntoTurns(maskEvents(record, scenario, masks)).map((events) => {
    const fingerprint: TurnFingerprint = { agent: '', calls: [] };
    for (const event of events) {
      if (event.type === 'user') Object.assign(fingerprint, { user: event.text, visit: event.visit });
      // A turn has a second answer where the agent greets in the next visit.
      if (event.type === 'agent') fingerprint.agent += fingerprint.agent ? `\n${event.text}` : event.text;
      if (event.type === 'observation') fingerprint.observed = digest(event.state);
      if (event.type !== 'tool') continue;
      const { name, args, result, error } = event;
      fingerprint.calls.push({ name, digest: digest([name, args, result, error !== undefined]) });
    }
    return fingerprint;
  });
}

/** Where a branch first differs from the recorded path, before the turn at which it was to fork. */
export function findBranchDivergence(
  recorded: readonly TurnFingerprint[],
  branch: readonly TurnFingerprint[],
  forkTurn: number,
  match: MatchMode,
): BranchDivergence | undefined {
  for (const [turn, then] of recorded.slice(0, forkTurn).entries()) {
    const now = branch[turn];
    const inCalls = now && describeOtherCalls(then, now);
    if (inCalls) return { turn, kind: 'calls', reason: inCalls };
    const inWords = now && match === 'words' && describeOtherWords(then, now);
    if (inWords) return { turn, kind: 'words', reason: inWords };
    if (branch[turn + 1]?.user === undefined) return { turn, kind: 'ending', reason: 'the conversation ended there' };
    if (branch[turn + 1]?.visit !== recorded[turn + 1]?.visit)
      return { turn, kind: 'ending', reason: 'the visit ended at another turn' };
  }
  return undefined;
}

function describeOtherCalls(then: TurnFingerprint, now: TurnFingerprint): string | undefined {
  const list = ({ calls }: TurnFingerprint, key: 'name' | 'digest'): string =>
    calls
      .map((call) => call[key])
      .sort()
      .join(', ') || 'no tool';
  if (list(now, 'name') !== list(then, 'name')) return `it called ${list(now, 'name')}, not ${list(then, 'name')}`;
  if (list(now, 'digest') !== list(then, 'digest')) return `${list(now, 'name')} had other arguments or results`;
  return now.observed === then.observed ? undefined : 'the backend was left in another state';
}

function describeOtherWords(then: TurnFingerprint, now: TurnFingerprint): string | undefined {
  if (splitWords(now.agent).join(' ') === splitWords(then.agent).join(' ')) return undefined;
  const [said, recorded] = excerptDifference(now.agent, then.agent, 80);
  return `it said "${said}", not "${recorded}"`;
}
