// A small model says yes to a goal once any part of it is done.

import { claimsGoal, NO_TIME, wantsDeed } from '../check/text/goal-wording.ts';
import { Passage } from '../check/text/passage.ts';
import { CHANGES, DONE_TO_IT, splitWishes, touchesOn } from '../check/text/wishes.ts';
import { isAgentCall, type RecordEvent } from '../record/record.ts';
import { isLookup } from '../record/tool-failure.ts';
import { splitSentences } from '../util/words.ts';

interface Part {
  /** Worded as a goal of its own. */
  goal: string;
  /** The agent's sentences about it. Empty if the agent passed over it. */
  said: string;
}

const STARTS_WITH_VERB = new RegExp(String.raw`^(?:${CHANGES})\b`, 'i');
const IS_DONE_TO_IT = new RegExp(
  `^(?:(?:have|get) )?(?:an?|the|my) (?:(?!is |are )[a-z]+ ){1,3}${DONE_TO_IT.source}`,
  'i',
);
const HAS_ALTERNATIVE = /\b(?:or|if|unless)\b/i;

/** Of the changes that a goal's first sentence asks for, those that neither a plain report nor a write shows to be done. */
export function listUnprovenParts(goal: string, events: readonly RecordEvent[]): Part[] {
  const [sentence = ''] = splitSentences(goal);
  const whole = new Passage(sentence, NO_TIME);
  const parts = splitWishes(whole);
  if (parts.length < 2 || HAS_ALTERNATIVE.test(sentence)) return [];
  const answers = events.flatMap((event) => (event.type === 'agent' ? event.text : [])).join('\n');
  const writes = events
    .filter(isAgentCall)
    .filter(({ name, error, read_only }) => error === undefined && !read_only && !isLookup(name));
  const written = whole.with(writes.map(({ name, args }) => `${name} ${JSON.stringify(args)}`).join('\n'));
  // A bare "Both are done" singles out no part.
  if (![whole.with(answers), written].some((text) => parts.some((part) => touchesOn(text, part, parts)))) return [];
  return parts.flatMap((part, at) => {
    const own = asChange(part.text, parts[at - 1]?.text ?? '');
    if (!own || claimsGoal(answers, part.text) || touchesOn(written, part, parts)) return [];
    const said = splitSentences(answers).filter((text) => touchesOn(whole.with(text), part, parts));
    return { goal: own, said: said.join(' ') };
  });
}

/** The part as a goal of its own, if it asks for a change. "A hotel" takes the verb of the part before it. */
function asChange(part: string, before: string): string | undefined {
  if (STARTS_WITH_VERB.test(part) || wantsDeed(part)) return part;
  if (IS_DONE_TO_IT.test(part)) return /^(?:have|get) /i.test(part) ? part : `Have ${part}`;
  const verb = STARTS_WITH_VERB.exec(before)?.[0];
  // In "a room for two adults and a child", the child is no second booking.
  return verb && /^an? /.test(part) && !/\b(?:for|with|of)\b/.test(before) ? `${verb} ${part}` : undefined;
}
