import { isNegative } from '../check/text/language.ts';
import { contentWords, type Passage } from '../check/text/passage.ts';
import { shorten } from '../redact/cut.ts';
import { spoken } from '../scenario/describe.ts';
import { Fault } from '../util/fault.ts';
import { fillParagraphs } from '../util/template.ts';
import { isWanted } from './asked-details.ts';
import { type Detail, isStatedIn } from './brief.ts';
import { findDeviation, passesOverOwnOption } from './deviation.ts';
import { type Draft, toDraft } from './draft.ts';
import { findBriefProblem, findFormProblem, type GuardContext, type Problem } from './guards.ts';
import { extractValues, readByModel } from './model-reading.ts';
import { type NoteContext, notesForWording } from './notes.ts';
import { type Decision, decide, toAct } from './policy.ts';
import { compareProposal } from './proposal.ts';
import { wantsValue } from './questions.ts';
import { isFarewell, type Reading, readPlainly } from './reading.ts';
import type { Speaker } from './speaker.ts';
import { wordByTemplate } from './templates.ts';
import { handleMissedRequest, unlessStuck } from './unanswered.ts';
import { listSaid, type UserMessage } from './user.ts';

/** Part of the user's version: raise it with any change to what is decided, or to which words are kept. */
export const MODEL_USER_REVISION = 6;

const MAX_WORDINGS = 2;
/** Where there is no template to fall back on. */
const MAX_WORDINGS_WITHOUT_TEMPLATE = 5;

export type TurnContext = NoteContext & Pick<GuardContext, 'leaksPrompt'>;

export interface ModelTurn extends UserMessage {
  /** The model's words would not carry the decision, so they are a template's. */
  templated?: true;
}

/** Reads the agent's answer, decides in code, and has the model put the decision into words. */
export async function playTurn(speaker: Speaker, context: TurnContext): Promise<ModelTurn> {
  const { brief, view } = context;
  const { reading, draft } = await read(speaker, context);
  const decision = handleMissedRequest(decide(reading, brief, view), reading, brief, view);
  return unlessStuck(await word(speaker, decision, { ...context, reading }, draft), reading, brief, view);
}

async function read(speaker: Speaker, context: TurnContext): Promise<{ reading: Reading; draft?: Draft }> {
  const { brief, view } = context;
  const plain = readPlainly(view.messages, brief);
  if (view.turn === 1) return { reading: plain };
  const found = plain.isPlain && !brief.isFreeForm ? { reading: plain } : await readByModel(speaker, context, plain);
  if (found.reading.request !== 'approval') return found;
  const { likely, unread } = compareProposal(found.reading, brief, brief.read(listSaid(view.messages)));
  const suspects = [...likely, ...unread].filter(({ source }) => source !== 'prose');
  if (suspects.length === 0) return found;
  return { ...found, reading: { ...found.reading, stated: await extractValues(speaker, context, plain, suspects) } };
}

async function word(
  speaker: Speaker,
  decision: Decision,
  context: TurnContext & GuardContext,
  first: Draft | undefined,
): Promise<ModelTurn> {
  const { brief, view, prompts, reading } = context;
  let hasTemplate: boolean | undefined;
  let tolerable: Draft | undefined;
  let last: { draft: Draft; problem: Problem } | undefined;
  let hasWritten = false;
  const wellFormed: Passage[] = [];
  // At -1, the draft that came with the reading is tried. It was written before the decision was made.
  const maxWordings = (): number =>
    decision.kind === 'leave' ? 1 : hasTemplate || tolerable ? MAX_WORDINGS : MAX_WORDINGS_WITHOUT_TEMPLATE;
  for (let attempt = first ? -1 : 0; attempt < maxWordings(); attempt++) {
    const advice = last && attempt > 0 ? [fillParagraphs(prompts.retry, { problem: last.problem.advice || ' ' })] : [];
    const draft =
      (attempt < 0 && first) || toDraft(await speaker.ask([...notesForWording(context, decision), ...advice], attempt));
    const message = brief.read(draft.text);
    const fault = findFormProblem(draft, context) ?? findBriefProblem(message, decision, context);
    const deviation = !fault || fault.tolerated ? findDeviation(message, decision, context, attempt >= 0) : undefined;
    const leaving = draft.hasMarker || isFarewell(draft.text);
    if (
      !fault &&
      deviation &&
      mayImprovise(decision, context, attempt) &&
      !passesOverOwnOption(message, context) &&
      (!leaving || decision.kind === 'leave' || brief.directions.mayLeave)
    ) {
      return { text: draft.text, leaving, act: { kind: 'improvise', request: reading.request } };
    }
    const problem = deviation ?? fault;
    if (!problem) return toTurn(draft.text, decision, context);
    if (attempt >= 0 && (!fault || fault.tolerated)) wellFormed.push(message);
    hasTemplate ??= canUseTemplate(decision, context);
    const isTolerable = problem.tolerated === 'before_template' || (problem.tolerated && !hasTemplate);
    if (isTolerable && draft.text.length < (tolerable?.text.length ?? Infinity)) tolerable = draft;
    hasWritten ||= draft.text !== '' && draft.finish === 'stop';
    last = { draft, problem };
    speaker.discard(draft.text, problem.reason);
  }
  if (decision.kind === 'leave') return { text: '', leaving: true };
  const meant = findInsistedOn(wellFormed, decision, context);
  if (meant) return toTurn(meant.text, { kind: 'inform', request: 'detail', details: [meant.detail] }, context);
  if (tolerable) return toTurn(tolerable.text, decision, context);
  if (hasTemplate && hasWritten) {
    return { ...toTurn(wordByTemplate(decision, brief, view.focus), decision, context), templated: true };
  }
  const why = `The last one: ${last?.problem.reason} ("${shorten(last?.draft.text ?? '')}").`;
  throw new Fault('simulator_error', `The user's model gave no usable reply. ${why}`, { errorCode: 'unusable_reply' });
}

/** Where what is asked for was a guess, a model that twice gives one other detail of its goal has read the question better. */
function findInsistedOn(
  drafts: readonly Passage[],
  { kind }: Decision,
  { brief, reading, view }: GuardContext,
): { text: string; detail: Detail } | undefined {
  const asksForValue = wantsValue(reading.question) || /\bor\b/.test(reading.question);
  if (reading.isPlain || !asksForValue || (kind !== 'inform' && kind !== 'pursue')) return undefined;
  const said = brief.read(listSaid(view.messages));
  const unsaid = brief.details.filter((detail) => !isStatedIn(said, detail));
  const [before = [], [detail, other] = []] = drafts
    .slice(-2)
    .map((draft) => unsaid.filter((one) => isStatedIn(draft, one)));
  const isInsistedOn = detail && !other && before.length === 1 && before[0] === detail && isWanted(detail, brief);
  return isInsistedOn ? { text: drafts.at(-1)?.text ?? '', detail } : undefined;
}

function toTurn(text: string, decision: Decision, { brief }: TurnContext): ModelTurn {
  if (decision.kind !== 'inform' || decision.details.length > 0) {
    return { text, leaving: decision.kind === 'leave', act: toAct(decision) };
  }
  // The model answered in its own way, so the act says what the answer holds.
  const message = brief.read(text);
  const details = brief.details.filter((detail) => isStatedIn(message, detail));
  const kind = details.length === 0 && isNegative(message.folded) ? 'cannot_tell' : 'inform';
  return { text, leaving: false, act: toAct({ ...decision, kind, details }) };
}

/** Templates are in English, and the one that states the intent would give a plan with conditions away. */
function canUseTemplate({ kind, details }: Decision, { brief, reading }: GuardContext): boolean {
  const statesIntent = kind === 'pursue' || (kind === 'inform' && details.length === 0);
  return reading.answer.isEnglish && brief.intent.isEnglish && !(statesIntent && brief.isFreeForm);
}

/**
 * Directions outrank the policy. A model may set a decision aside at once where a direction plainly bears on the turn,
 * and otherwise only by insisting after it has been told the decision twice.
 */
function mayImprovise({ kind, details }: Decision, { brief, view, reading }: GuardContext, attempt: number): boolean {
  const { directions } = brief;
  if (!brief.isFreeForm || kind === 'cannot_tell') return false;
  if ((kind === 'accept' || kind === 'choose') && !directions.mayRefuse) return false;
  // Code has counted the requests for this detail, and its time has come.
  if (kind === 'inform' && details.some(({ name }) => directions.timesWithheld(name) > 0)) return false;
  if (attempt >= 1) return true;
  if (kind === 'inform' && directions.isUnhelpful) return view.said.at(-1)?.act?.kind !== 'improvise';
  if (kind === 'leave' || kind === 'pursue') return reading.request !== 'farewell' && directions.hasCondition;
  const topics = kind === 'inform' ? details.flatMap(({ name }) => spoken(name)) : contentWords(reading.answer.text);
  const said = brief.read(directions.text);
  return topics.some((topic) => said.folded.includes(topic)) || (kind !== 'inform' && directions.hasCondition);
}
