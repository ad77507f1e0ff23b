import { fillParagraphs } from '../util/template.ts';
import { lastSentence } from '../util/words.ts';
import { type Brief, type Detail, describeDetail, listNames } from './brief.ts';
import type { MessageManner } from './manner.ts';
import type { Decision } from './policy.ts';
import type { Prompts } from './prompts.ts';
import type { UserBrief } from './role-play.ts';
import type { UserView } from './user.ts';

/** What the notes of one turn are made from. They end a request, because a small model forgets its system prompt. */
export interface NoteContext {
  prompts: Prompts;
  userBrief: UserBrief;
  brief: Brief;
  view: UserView;
  manner: MessageManner;
}

type Note = string | false | undefined;

/** A yes or a goodbye that is put as a question would no longer be one. */
const MAY_BE_QUESTIONS: readonly Decision['kind'][] = ['pursue', 'inform', 'choose', 'correct', 'wait'];

/** Asks for a reading of the agent's answer, with a draft of the reply. */
export function notesForReading(context: NoteContext, details: readonly Detail[]): string[] {
  const { prompts, brief, view } = context;
  const notes = [...situation(context), prompts.read, ...mannerNotes(context, true)];
  const goal = view.focus === 'aside' ? undefined : brief.intent.text;
  return fillAll(notes, context, { goal, details: listNames(details).join(', ') });
}

/** Asks for words that carry a decision. */
export function notesForWording(context: NoteContext, decision: Decision): string[] {
  const { prompts, brief, view } = context;
  const { kind, details, text } = decision;
  const answer = view.messages.at(-1)?.content ?? '';
  const notes = [
    ...(kind === 'pursue' || kind === 'wait' ? situation(context) : []),
    directionFor(decision, context),
    prompts.unless,
    ...mannerNotes(context, MAY_BE_QUESTIONS.includes(kind)),
  ];
  return fillAll(notes, context, {
    goal: (kind === 'pursue' && text) || brief.intent.text,
    details: kind === 'cannot_tell' ? listNames(details).join(', ') : describeDetails(decision),
    choice: details.map((detail) => detail.text).join(', ') || (text ?? 'the one that suits you'),
    question: /[?？]$/.test(answer) ? lastSentence(answer) : undefined,
  });
}

function directionFor({ kind, details }: Decision, { prompts, view }: NoteContext): Note {
  if (view.turn === 1) return prompts.first;
  if (kind === 'wait') return view.focus === 'aside' ? undefined : prompts.wait;
  return kind === 'improvise' || (kind === 'inform' && details.length === 0) ? prompts.next : prompts[kind];
}

/** A model copies a label with its value, so a lone answer goes without one. */
function describeDetails({ kind, request, details }: Decision): string {
  const isLone = kind === 'inform' && request === 'detail' && details.length === 1;
  return details.map((detail) => (isLone ? detail.text : describeDetail(detail))).join('; ');
}

function situation({ prompts, view: { messages, focus } }: NoteContext): Note[] {
  const isStuck = messages.length > 2 && messages.at(-1)?.content === messages.at(-3)?.content;
  return [focus && prompts[focus], isStuck && prompts.stuck];
}

function mannerNotes({ prompts, manner: { isPolite, isQuestion, words } }: NoteContext, mayAsk: boolean): Note[] {
  if (isPolite === undefined) return [];
  return [
    isPolite ? prompts.politely : prompts.bluntly,
    words !== undefined && prompts.at_length,
    isQuestion && mayAsk && prompts.as_question,
  ];
}

function fillAll(notes: readonly Note[], context: NoteContext, values: Record<string, string | undefined>): string[] {
  const { userBrief, brief, manner } = context;
  const all = {
    ...userBrief,
    instructions: brief.directions.text,
    length: manner.length,
    words: manner.words?.toString(),
    ...values,
  };
  return notes.map((note) => (note ? fillParagraphs(note, all) : '')).filter(Boolean);
}
