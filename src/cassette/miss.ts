import { isDeepStrictEqual } from 'node:util';
import { excerptDifference, firstDifference } from '../format/difference.ts';
import { shorten } from '../redact/cut.ts';
import type { Cassette } from './cassette.ts';
import { maskRequest, matchesMasked } from './placeholders.ts';
import type { HistoryEntry, Wanted } from './recording.ts';

export interface Miss {
  counts: 'misses' | 'stale';
  why: string;
}

const stale = (why: string): Miss => ({ counts: 'stale', why });
const missed = (why: string): Miss => ({ counts: 'misses', why });

/** Why a call has no recording, and where its history first differs from the nearest one. */
export function explainMiss(cassette: Cassette, wanted: Wanted): Miss {
  const { kind, setup, after, replicate, call, code } = wanted;
  if (cassette.isStale(kind, setup)) {
    const changed =
      kind === 'tools' ? "clock or the scenario's context" : "model, its prompts, the scenario or Sparring's release";
    return stale(`The recordings are stale: the ${changed} changed.`);
  }
  const sameCalls = code ? cassette.earlier.filter((other) => isDeepStrictEqual(other.call, call)) : [];
  if (sameCalls.length > 0 && sameCalls.every((other) => other.code !== code)) {
    const cause = sameCalls.some((other) => other.code)
      ? "was made by other code: the tool's module changed, or the agent whose tool it is"
      : 'does not say which code made it, or may be of a passing failure';
    return stale(`The recording of ${shorten(JSON.stringify(call), 200)} ${cause}. Run without --replay.`);
  }
  if (call !== undefined)
    return missed(`No recording has the call ${shorten(JSON.stringify(call), 200)} at this point.`);
  const others = cassette.earlier.filter(
    (other) => other.setup === setup && other.after === after && other.replicate === replicate,
  );
  const heard = (others.length > 0 && maskRequest(wanted, cassette.privateValues).heard) || [];
  const nearest = others
    .map((other) => ({ recorded: other.heard ?? [], index: countShared(heard, other.heard ?? []) }))
    .sort((a, b) => b.index - a.index)[0];
  if (!nearest) return missed('Nothing was recorded this far.');
  const [now, then] = [heard[nearest.index], nearest.recorded[nearest.index]];
  if (!now || !then) return missed('The messages are the same, but the script or a tool call differs.');
  const [said, recorded] = excerptDifference(now[1], then[1], 160);
  const why = `The history first differs where the ${now[0]} said "${said}"; the recording has "${recorded}".`;
  // The user's own messages reach this point unchanged unless the scenario's script was edited.
  return now[0] === 'user' ? stale(why) : missed(why);
}

/** For a recording that holds a placeholder whose value the conversation does not know. */
export function explainMasked(placeholder: string): Miss {
  const advice = "State the value in the scenario's facts or context, or use --no-record, which makes the call live.";
  return missed(`The reply has the masked value ${placeholder}, which cannot be put back. ${advice}`);
}

function countShared(heard: readonly HistoryEntry[], recorded: readonly HistoryEntry[]): number {
  return firstDifference(heard, recorded, ([, text], [, stored]) => matchesMasked(text, stored)) ?? heard.length;
}
