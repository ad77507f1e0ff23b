import { hasVerb, mayReportDeed } from '../check/text/goal-wording.ts';
import { answerWord, objectSchema, parseObjects } from '../judge/ask.ts';
import { confidenceIn } from '../model/confidence.ts';
import type { AgentRequest } from '../record/record.ts';
import { spoken } from '../scenario/describe.ts';
import type { JsonObject } from '../util/json.ts';
import { fillParagraphs } from '../util/template.ts';
import { rankAsked } from './asked-details.ts';
import { type Brief, type Detail, isStatedIn, listNames } from './brief.ts';
import { type Draft, toDraft } from './draft.ts';
import { type NoteContext, notesForReading } from './notes.ts';
import { readOutcome, turnsDown } from './outcome.ts';
import { compareProposal } from './proposal.ts';
import { countQuestions, wantsValue } from './questions.ts';
import { isFarewell, type Reading } from './reading.ts';
import type { Speaker } from './speaker.ts';
import { listSaid } from './user.ts';
import { mayAwait } from './waiting.ts';

const KINDS = ['other', 'question', 'proposal', 'upsell', 'success', 'refusal'] as const;
type Kind = (typeof KINDS)[number];

const EITHER_OR = /, or (?:are|do|would) you\b/;
/** What a small model puts before the words that it was told to copy. */
const REPORTED_AS = /^.*\b(?:mentioned|specified|stated|given) as\b/;
const NO_DETAIL = 'something else';
/** Below this, a model's word alone does not make the user accept, decline or leave. */
const MIN_CONFIDENCE = 0.8;
/** An answer with this many of the brief's details is about what the user came for. */
const MIN_SHARED = 2;

/** One call that reads the agent's answer and drafts a reply. */
export async function readByModel(
  speaker: Speaker,
  context: NoteContext,
  plain: Reading,
): Promise<{ reading: Reading; draft: Draft }> {
  const { brief, view } = context;
  const isOpen = plain.request === 'open';
  const details = isOpen ? [] : brief.details;
  const reply = await speaker.ask(notesForReading(context, details), 0, {
    schema: buildSchema(details),
    logprobs: true,
  });
  const fields = (reply.finish === 'length' ? [] : await parseObjects(reply.text)).at(-1);
  const draft = toDraft(typeof fields?.reply === 'string' ? { ...reply, text: fields.reply } : reply);
  const kind = KINDS.find((one) => one === answerWord(fields?.message_type));
  if (plain.isPlain) return { reading: plain, draft };
  if (!fields || !kind) return { reading: guessFromDraft(plain, draft, brief), draft };

  const said = brief.read(isOpen ? '' : listSaid(view.messages));
  const { shared = 0, wrong = [], likely = [] } = isOpen ? {} : compareProposal(plain, brief, said);
  const related = shared + wrong.length + likely.length;
  const drafted = brief.read(draft.text);
  // "Do you have a city in mind?" proposes nothing, and the draft shows that by naming one.
  const isAnswered =
    !isOpen &&
    related === 0 &&
    plain.question !== '' &&
    brief.details.some((one) => isStatedIn(drafted, one) && !isStatedIn(said, one));
  const isUnsure = (confidenceIn(reply, 'message_type') ?? 1) < MIN_CONFIDENCE;
  const isProposed =
    kind === 'success' && shared > 0 && (isUnsure || brief.tasks.length > 0) && readsBack(plain, brief);
  const named = toRequest(isAnswered ? 'question' : isProposed ? 'proposal' : kind, plain, related, brief);
  const request = overrule(named, plain, brief);
  const isOnItsWord =
    request === 'done'
      ? readOutcome(plain.answer, brief) !== 'done'
      : request === 'extra' || (request === 'approval' && shared === 0);
  const isDoubtful = isOnItsWord && isUnsure;
  if (request !== 'detail') return { reading: { ...plain, request, isDoubtful }, draft };

  // A small model lists more than was asked for, and names a detail where none fits, so its draft has a vote too.
  const listed = [fields.asks].flat();
  const parts = countQuestions(plain.question);
  const isVague = listed.length > parts && plain.asked.length < parts && plain.question !== '';
  const names = ((isVague && (await askWhich(speaker, context, plain))) || listed).map((name) => spoken(String(name)));
  const votesFor = (detail: Detail): number => {
    const [isNamed, isDrafted] = [names.includes(spoken(detail.name)), isStatedIn(drafted, detail)];
    return isNamed ? 1 + Number(isDrafted) : Number(isDrafted) / 2;
  };
  const unstated = plain.asked.filter((detail) => !isStatedIn(plain.answer, detail));
  return {
    reading: { ...plain, request, asked: rankAsked({ ...plain, asked: unstated }, brief, said, votesFor) },
    draft,
  };
}

/**
 * Has the model copy out what a proposal gives for the details that code could not find in it. It is not shown the
 * brief, whose values it would copy instead. Code compares them.
 */
export async function extractValues(
  speaker: Speaker,
  { prompts }: NoteContext,
  { answer }: Reading,
  details: readonly Detail[],
): Promise<Reading['stated']> {
  const names = listNames(details);
  const schema = objectSchema(Object.fromEntries(names.map((name) => [name, { type: 'string' }])));
  const prompt = fillParagraphs(prompts.extract, {
    answer: JSON.stringify(answer.text),
    details: names.map((name) => JSON.stringify(name)).join(', '),
  });
  const fields = (await parseObjects((await speaker.askAside(prompt, schema)).text)).at(-1) ?? {};
  const copied = (name: string): string => String(fields[spoken(name)] ?? '').replace(REPORTED_AS, '');
  return Object.fromEntries(details.map(({ name }) => [name, copied(name)]));
}

/** Out of its role, a model is less tempted to list all that it knows. */
async function askWhich(
  speaker: Speaker,
  { prompts, brief }: NoteContext,
  { question }: Reading,
): Promise<unknown[] | undefined> {
  const details = listNames(brief.details)
    .map((name) => JSON.stringify(name))
    .join(', ');
  const prompt = fillParagraphs(prompts.which, { question: JSON.stringify(question), details });
  const reply = await speaker.askAside(prompt, objectSchema({ asks: listSchema(brief.details) }));
  const { asks } = (await parseObjects(reply.text)).at(-1) ?? {};
  return Array.isArray(asks) ? asks : undefined;
}

function listSchema(details: readonly Detail[]): JsonObject {
  return { type: 'array', items: { type: 'string', enum: [...listNames(details), NO_DETAIL] } };
}

function buildSchema(details: readonly Detail[]): JsonObject {
  return objectSchema({
    message_type: { type: 'string', enum: [...KINDS] },
    ...(details.length > 0 && { asks: listSchema(details) }),
    reply: { type: 'string' },
  });
}

/** A model takes "You are booking two seats for Friday" for a report, although no word in it says that anything is done. */
function readsBack({ answer, question }: Reading, brief: Brief): boolean {
  if (question || !answer.isEnglish || readOutcome(answer, brief)) return false;
  return !mayReportDeed(answer.text.replace(/\b(?:i'm|i am|you're|you are) \w+ing\b/gi, ''), brief.intent.text);
}

/** `related` counts the brief's details that the answer gives, rightly or wrongly. */
function toRequest(
  kind: Kind,
  { request, answer, question, asked, options }: Reading,
  related: number,
  brief: Brief,
): AgentRequest {
  const mayPropose =
    kind === 'proposal' &&
    (related > 0 || !answer.isEnglish || (mayAwait(answer.text) === 'yes' && !turnsDown(answer, brief)));
  // "Anything else?" asks for nothing, whatever a model calls it.
  if (request === 'open' || (!question && asked.length === 0 && !mayPropose)) {
    if (kind === 'success' || kind === 'refusal') return kind === 'success' ? 'done' : kind;
    return request === 'open' ? request : 'none';
  }
  if (request === 'choice') return kind === 'upsell' && related === 0 ? 'extra' : 'choice';
  if (wantsValue(question) || EITHER_OR.test(question)) return 'detail';
  if (kind === 'success' && related < MIN_SHARED) return asked.length > 0 ? 'detail' : 'extra';
  if (kind === 'refusal' && related === 0) return 'refusal';
  if (kind === 'proposal' || related >= MIN_SHARED) return options.length > 1 ? 'choice' : 'approval';
  return kind === 'upsell' ? 'extra' : 'detail';
}

/** A small model's reading, unless it would have the user leave too soon, or turn down what it came for. */
function overrule(request: AgentRequest, { answer, question }: Reading, brief: Brief): AgentRequest {
  if (request === 'done' && mayAwait(answer.text) === 'value' && !readOutcome(answer, brief)) return 'none';
  return request === 'extra' && !answer.isEnglish && hasVerb(question, brief.wantedWords[0]) ? 'unclear' : request;
}

/** For a model that writes only plain text. Its wish to leave counts only where nothing is asked of it. */
function guessFromDraft(plain: Reading, draft: Draft, brief: Brief): Reading {
  if (plain.request === 'unclear') return { ...plain, request: 'detail' };
  if (plain.request !== 'open' && plain.request !== 'none') return plain;
  const outcome = readOutcome(plain.answer, brief);
  const isLeaving = draft.hasMarker || isFarewell(draft.text);
  if (isLeaving && (outcome || brief.hasProseGoal)) return { ...plain, request: 'farewell' };
  return outcome ? { ...plain, request: outcome } : plain;
}
