import { Masker, type MaskSettings } from '../../cassette/masker.ts';
import type { ConversationRecord } from '../../record/record.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { digest } from '../../util/digest.ts';
import { shorten } from '../../util/text.ts';
import { wordsOf } from '../../util/words.ts';
import { splitIntoTurns } from './origin.ts';

/** What must be the same for a branch to be on the recorded path. `calls` suits an agent that samples its words. */
export type MatchMode = 'words' | 'calls';

export interface BranchDivergence {
  turn: number;
  reason: string;
}

/** One turn, with volatile values masked as cassettes mask them. */
export interface TurnFingerprint {
  user?: string;
  agent: string;
  calls: { name: string; digest: string }[];
  observed?: string;
}

export function fingerprintTurns(
  record: ConversationRecord,
  scenario: Scenario,
  masks: MaskSettings,
): TurnFingerprint[] {
  const masker = new Masker(masks);
  masker.learn([
    { ...scenario.facts, ...record.facts },
    { ...scenario.context, ...record.context },
  ]);
  return splitIntoTurns(record.events).map((events) => {
    const fingerprint: TurnFingerprint = { agent: '', calls: [] };
    for (const event of events) {
      if (event.type === 'user' || event.type === 'agent') {
        masker.learn(event.text);
        fingerprint[event.type] = masker.maskText(event.text);
      } else if (event.type === 'tool') {
        const { name, args, result = null, error } = event;
        masker.learn([args, result]);
        fingerprint.calls.push({ name, digest: digest(masker.mask([name, args, result, error !== undefined])) });
      } else if (event.type === 'observation') {
        fingerprint.observed = digest(masker.mask(event.state));
      }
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
    const reason = now && differenceOf(then, now, match);
    if (reason) return { turn, reason };
    if (branch[turn + 1]?.user === undefined) return { turn, reason: 'the conversation ended there' };
  }
  return undefined;
}

function differenceOf(then: TurnFingerprint, now: TurnFingerprint, match: MatchMode): string | undefined {
  const list = ({ calls }: TurnFingerprint, key: 'name' | 'digest'): string =>
    calls
      .map((call) => call[key])
      .sort()
      .join(', ') || 'no tool';
  if (list(now, 'name') !== list(then, 'name')) return `it called ${list(now, 'name')}, not ${list(then, 'name')}`;
  if (list(now, 'digest') !== list(then, 'digest')) return `${list(now, 'name')} had other arguments or results`;
  if (now.observed !== then.observed) return 'the backend was left in another state';
  if (match === 'calls' || wordsOf(now.agent).join(' ') === wordsOf(then.agent).join(' ')) return undefined;
  return `it said "${shorten(now.agent, 80)}", not "${shorten(then.agent, 80)}"`;
}
