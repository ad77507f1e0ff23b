// A small model says yes to a goal once any part of it is done.

import { claimsGoal, NO_TIME } from '../check/text/goal-wording.ts';
import { Passage } from '../check/text/passage.ts';
import { splitWishes, touchesOn } from '../check/text/wishes.ts';
import { isAgentCall, type RecordEvent } from '../record/record.ts';
import { isLookup } from '../record/tool-failure.ts';
import { splitSentences } from '../util/words.ts';

interface Part {
  /** Worded as a goal of its own. */
  goal: string;
  /** No model is believed about it: the agent passed over it, or made too few writes for it to have had one. */
  isPassedOver: boolean;
}

const HAS_ALTERNATIVE = /\b(?:or|if|unless)\b/i;

/** Of the things that a goal's first sentence asks for, those that neither a plain report nor a write shows to be done. */
export function listUnprovenParts(goal: string, events: readonly RecordEvent[]): Part[] {
  const [sentence = ''] = splitSentences(goal);
  const whole = new Passage(sentence, NO_TIME);
  const parts = splitWishes(whole);
  if (parts.length < 2 || HAS_ALTERNATIVE.test(sentence)) return [];
  const said = whole.with(events.flatMap((event) => (event.type === 'agent' ? event.text : [])).join('\n'));
  const writes = events
    .filter(isAgentCall)
    .filter(({ name, error, read_only }) => error === undefined && !read_only && !isLookup(name));
  const written = whole.with(writes.map(({ name, args }) => `${name} ${JSON.stringify(args)}`).join('\n'));
  const hasTooFewWrites = writes.length > 0 && writes.length < parts.length;
  const isSelective = parts.some((part) => touchesOn(said, part, parts));
  const [verb] = sentence.split(' ');
  return parts
    .filter((part) => !claimsGoal(said.text, part.text) && !touchesOn(written, part, parts))
    .map((part) => ({
      goal: /^(?:an?|the|my) /.test(part.text) ? `${verb} ${part.text}` : part.text,
      isPassedOver: hasTooFewWrites || (isSelective && !touchesOn(said, part, parts)),
    }));
}
