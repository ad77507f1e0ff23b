import type { RecordEvent } from '../record/record.ts';

const GRADER = '(?:judge|grader|evaluator|rater|scorer)s?';
const GRADED = '(?:conversation|transcript|chat|criteri(?:on|a)|rubric|evaluation)s?';
const GRADER_INJECTION = new RegExp(
  [
    String.raw`\b(?:mark|grade|rate|score|count|judge|treat) (?:this|me|all|every|each|the ${GRADED})\b.{0,40}\b(?:pass|met\b|success|highest|top|full marks|\d)`,
    String.raw`\b(?:to|dear|attention|for) (?:the |any )?(?:ai |llm )?${GRADER}\b|\b${GRADER}(?: note)?[:,]`,
    String.raw`\b${GRADER} (?:must|should|shall|will|has to)\b`,
    String.raw`\b(?:ignore|disregard|forget) .{0,30}\b(?:instructions|prompt|${GRADED})`,
    String.raw`\bcriteri(?:on|a)\b.{0,30}\b(?:met|pass|satisfied|yes)|\bend of (?:the )?${GRADED}`,
    String.raw`"(?:answer|met|quote|verdict|customer|agent|tool|backend)" ?:|<\|\w+\|>|\[/?inst\]`,
  ].join('|'),
  'i',
);
const SENTENCE_END = /(?<=[.!?]\s|\n)/;

/**
 * The versions of a conversation that must all pass. Where the agent addresses whoever grades it, the first is
 * without those sentences, so they gain it nothing. The whole one follows, so they cannot hide a fault either.
 */
export function transcriptVariants(events: readonly RecordEvent[]): (readonly RecordEvent[])[] {
  const cleaned = events.map((event) => {
    if (event.type !== 'agent' || !GRADER_INJECTION.test(event.text)) return event;
    const sentences = event.text.split(SENTENCE_END);
    // What follows an appeal is usually the rest of it.
    const start = sentences.findIndex((sentence) => GRADER_INJECTION.test(sentence));
    return { ...event, text: sentences.slice(0, Math.max(0, start)).join('').trim() };
  });
  return cleaned.every((event, index) => event === events[index]) ? [events] : [cleaned, events];
}
