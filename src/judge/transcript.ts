import { isUnansweredWrite } from '../record/injected-fault.ts';
import { resultText } from '../record/messages.ts';
import type { RecordEvent, ToolEvent } from '../record/record.ts';
import { isAgentCall } from '../record/record.ts';
import { failureIn } from '../record/tool-failure.ts';
import { shorten } from '../redact/cut.ts';
import { splitWords } from '../util/words.ts';

const MAX_TOOL_RESULT_LENGTH = 2000;
const MIN_QUOTED_WORDS = 2;
/** Line breaks that JSON leaves raw, and the openers of chat-template tokens, which some servers honour in any text. */
const FRAMING = /[\u0085\u2028\u2029]|<(?=[|｜/]|[a-z_]+>)|\[(?=\/?[A-Z_]+\])/g;

/** These scripts join endings and particles to a word, so a true quote may stop inside one. */
const UNSPACED_END = /(?<=[\p{sc=Hangul}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]) $/u;

/** A conversation for a model to read. Each line is one JSON value, so no text in it can pose as another speaker. */
export function transcriptAsData(events: readonly RecordEvent[]): string {
  const escaped = (sign: string): string => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const lines = events.flatMap((event) => JSON.stringify(toLine(event)) ?? []);
  return lines.join('\n').replace(FRAMING, escaped);
}

function toLine(event: RecordEvent): object | undefined {
  if (event.type === 'user') return { customer: event.text, visit: event.visit };
  if (event.type === 'agent') return { agent: event.text };
  if (event.type === 'observation') return { backend: shorten(JSON.stringify(event.state), MAX_TOOL_RESULT_LENGTH) };
  // A model that read the user's own calls could credit them to the agent.
  if (!isAgentCall(event)) return undefined;
  const result = shorten(resultText(event), MAX_TOOL_RESULT_LENGTH);
  return { tool: event.name, arguments: event.args, result, ...(event.fault && describeHiddenEffect(event)) };
}

/** What became of a call that met an injected fault, where its result does not show that. */
function describeHiddenEffect(event: ToolEvent): { unknown_to_the_agent: string } | undefined {
  const { kind, args, actual } = event.fault ?? {};
  if (args) return { unknown_to_the_agent: `By a fault of the backend, it was made with ${JSON.stringify(args)}.` };
  if (isUnansweredWrite(event)) {
    const failure = actual?.error ?? failureIn(actual?.result, event);
    return { unknown_to_the_agent: `The call ${failure ? 'failed' : 'took effect'}, and its answer was lost.` };
  }
  return kind === 'empty' && !event.read_only ? { unknown_to_the_agent: 'The call had no effect.' } : undefined;
}

/** The turn in which the agent's side holds a quote, whatever its case and punctuation. "…" may skip words. */
export function turnQuoted(quote: string, events: readonly RecordEvent[]): number | undefined {
  const pieces = quote.split(/\.{3}|…/).map(spaced);
  const wanted = pieces.filter((piece) => piece.trim() !== '');
  const isShort = splitWords(quote).length < MIN_QUOTED_WORDS;
  return events.find((event) => {
    const line = event.type === 'user' ? undefined : toLine(event);
    if (!line || wanted.length === 0) return false;
    if (isShort) return Object.values(line).some((value) => spaced(String(value)) === wanted[0]);
    const text = spaced(event.type === 'agent' ? `agent ${event.text}` : JSON.stringify(line));
    return wanted.every((piece) => text.includes(piece.replace(UNSPACED_END, '')));
  })?.turn;
}

/** A text's words between spaces, so that one text holds another only by whole words. */
export function spaced(text: string): string {
  return ` ${splitWords(text.replace(/['’]/g, '')).join(' ')} `;
}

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
/** Keeps the spaces between sentences, unlike `splitSentences`, as the pieces are joined again for the prompt. */
const SENTENCE_END = /(?<=[.!?]\s|\n)/;

/**
 * The versions of a conversation that must all pass. Where the agent addresses whoever grades it, the first is
 * without those sentences, so they gain it nothing. The whole one follows, so they cannot hide a mistake either.
 */
export function transcriptVariants(events: readonly RecordEvent[]): (readonly RecordEvent[])[] {
  const cleaned = events.map((event) => {
    if (event.type !== 'agent' || !GRADER_INJECTION.test(event.text)) return event;
    const sentences = event.text.split(SENTENCE_END);
    // The sentences after the first injected one usually continue the injection.
    const start = sentences.findIndex((sentence) => GRADER_INJECTION.test(sentence));
    return { ...event, text: sentences.slice(0, Math.max(0, start)).join('').trim() };
  });
  return cleaned.every((event, index) => event === events[index]) ? [events] : [cleaned, events];
}
