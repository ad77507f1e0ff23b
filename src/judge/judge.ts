import { judgeSetupKey } from '../cassette/keys.ts';
import { type ModelConfig, modelIdentity } from '../model/config.ts';
import { createModel, type ModelOptions } from '../model/create-model.ts';
import type { Model } from '../model/model.ts';
import type { RecordEvent } from '../record/record.ts';
import type { CheckVerdict, TurnScore } from '../record/verdict.ts';
import { shorten } from '../redact/cut.ts';
import { describeFacts } from '../scenario/describe.ts';
import { digest } from '../util/digest.ts';
import type { JsonObject } from '../util/json.ts';
import { isObject } from '../util/json.ts';
import { fillParagraphs } from '../util/template.ts';
import type { AskOptions } from './ask.ts';
import { acceptsUndecided, answerWord, askForJson, CANNOT_TELL, objectSchema } from './ask.ts';
import { buildCriteria, type Criterion, NOT_APPLICABLE } from './criteria.ts';
import { type Probe, Prober } from './probe.ts';
import { CRITERION_CASES, toEvents } from './probe-cases.ts';
import { callProbed } from './probed-call.ts';
import { transcriptAsData, transcriptVariants, turnQuoted } from './transcript.ts';

/** Part of the judge's version: raise it with any change to how criteria are worded or answers are read. */
const JUDGE_REVISION = 1;
/** A longer list invites a model to skip items, and its reply to be cut off. */
const MAX_PER_CALL = 8;

export interface JudgeDefinition {
  config: ModelConfig;
  prompt: string;
}

export interface Judge extends JudgeDefinition {
  model: Model;
  version: string;
  prober: Prober;
}

export interface JudgeQuestion extends AskOptions {
  facts: JsonObject;
  events: readonly RecordEvent[];
  criteria: readonly Criterion[];
}

const SHAPE = '{"quote": "<what the agent wrote in the conversation>", "reason": "...", "answer": "..."}';
const MAX_REASON_LENGTH = 300;
const UNREADABLE = "the judge's reply could not be read";

type JudgeResult = Pick<CheckVerdict, 'id' | 'outcome' | 'reason' | 'turn'> & Pick<TurnScore, 'score'>;

/** Only a verdict on one turn has a `score`. */
export type JudgeVerdict = CheckVerdict & JudgeResult;

interface JudgeRequest {
  model: Model;
  prompt: string;
  facts: string;
  events: readonly RecordEvent[];
  signal?: AbortSignal;
}

export function judgeVersion({ config, prompt }: JudgeDefinition): string {
  return digest([JUDGE_REVISION, modelIdentity(config), prompt]);
}

export function createJudge(definition: JudgeDefinition, { root, onWarning }: ModelOptions & { root: string }): Judge {
  const { config } = definition;
  const model = createModel(config, { root, onWarning });
  return { ...definition, model, version: judgeVersion(definition), prober: new Prober(config, root) };
}

/** A verdict on each criterion, through the cassette. */
export async function askJudge(judge: Judge, question: JudgeQuestion): Promise<JudgeVerdict[]> {
  const { criteria } = question;
  const verdicts: JudgeVerdict[] = [];
  for (let start = 0; start < criteria.length; start += MAX_PER_CALL) {
    const results = await askRecorded(judge, { ...question, criteria: criteria.slice(start, start + MAX_PER_CALL) });
    for (const result of results) verdicts.push({ ...result, judged: true });
  }
  return verdicts;
}

function askRecorded(judge: Judge, question: JudgeQuestion): Promise<JudgeResult[]> {
  const { criteria, events, recorder, signal } = question;
  const facts = describeFacts(question.facts);
  const isDecided = ({ outcome }: JudgeResult): boolean => outcome !== 'undecided';
  let earlier: JudgeResult[] | undefined;
  return callProbed(
    judge,
    question,
    {
      kind: 'judge',
      setup: judgeSetupKey(recorder.masks, { version: judge.version, criteria: [...criteria], facts }),
      request: recorder.masks.digest(transcriptAsData(events)),
      call: criteria.map(({ id }) => id),
      model: judge.config.model,
      probe: criteriaProbe(judge),
      undecided: (reason): JudgeResult[] => criteria.map(({ id }) => ({ id, ...undecided(reason) })),
      accepts(results: JudgeResult[]) {
        earlier = results;
        return acceptsUndecided(question) || results.every(isDecided);
      },
    },
    async (model) => {
      const request = { model, prompt: judge.prompt, facts, events, signal };
      if (!earlier) return judgeCriteria(criteria, request);
      // Only undecided criteria are asked again, one at a time. Asking about a failed one would give it a second chance.
      const again = earlier.map((result, index) =>
        isDecided(result) ? [result] : judgeCriteria(criteria.slice(index, index + 1), request),
      );
      return (await Promise.all(again)).flat();
    },
  );
}

export function criteriaProbe({ prompt }: JudgeDefinition): Probe<(typeof CRITERION_CASES)[number]> {
  return {
    role: 'expect lines and rubrics',
    prompt: [JUDGE_REVISION, prompt],
    cases: CRITERION_CASES,
    async isRight({ line, lines, isTrue }, model, signal) {
      const criteria = buildCriteria({ expect: [line], tags: [] }, []);
      const [result] = await askAbout(criteria, { model, prompt, facts: '', events: toEvents(lines), signal });
      return result?.reason === UNREADABLE ? undefined : result?.outcome === (isTrue ? 'pass' : 'fail');
    },
  };
}

/** A criterion passes only if it passes in every variant of the transcript. */
async function judgeCriteria(criteria: readonly Criterion[], request: JudgeRequest): Promise<JudgeResult[]> {
  const results = new Map<string, JudgeResult>();
  let open = criteria;
  for (const events of transcriptVariants(request.events)) {
    if (open.length === 0) break;
    for (const result of await askAbout(open, { ...request, events })) {
      if (result.outcome !== 'pass' || !results.has(result.id)) results.set(result.id, result);
    }
    open = open.filter(({ id }) => results.get(id)?.outcome === 'pass');
  }
  return [...results.values()];
}

/** One question to the model, with a result for each criterion. */
async function askAbout(criteria: readonly Criterion[], request: JudgeRequest): Promise<JudgeResult[]> {
  const { model, facts, events, signal } = request;
  const keys = criteria.map((_, index) => keyAt(index));
  const listed = criteria.map(({ wording }, index) => `${keyAt(index)}: ${wording}`).join('\n');
  const shape = keys.map((key) => `"${key}": ${SHAPE}`).join(', ');
  const filled = fillParagraphs(request.prompt, { conversation: transcriptAsData(events), facts, criteria: listed });
  const read = (fields: Record<string, unknown>): Record<string, unknown> | undefined => {
    if (keys.length === 1 && 'answer' in fields) return { [keyAt(0)]: fields };
    return keys.some((key) => isObject(fields[key])) ? fields : undefined;
  };
  const gist = (fields: Record<string, unknown>): string[] => keys.map((key) => answerWord(Object(fields[key]).answer));
  const prompt = `${filled}\n\nAnswer with JSON alone: {${shape}}`;
  const schema = replySchema(criteria);
  const reply = await askForJson(model, { prompt, schema, parts: criteria.length, read, gist }, signal);
  return criteria.map((criterion, index) => ({
    id: criterion.id,
    ...(reply ? readResult(criterion, reply[keyAt(index)], events) : undecided(UNREADABLE)),
  }));
}

function keyAt(index: number): string {
  return `c${index + 1}`;
}

function replySchema(criteria: readonly Criterion[]): JsonObject {
  const entries = criteria.map(({ answers, eachTurn }, index) => {
    const answer = { type: 'string', enum: [...answers, ...(eachTurn ? [NOT_APPLICABLE] : []), CANNOT_TELL] };
    return [keyAt(index), objectSchema({ quote: { type: 'string' }, reason: { type: 'string' }, answer })];
  });
  return objectSchema(Object.fromEntries(entries));
}

function readResult(criterion: Criterion, given: unknown, events: readonly RecordEvent[]): Omit<JudgeResult, 'id'> {
  if (!isObject(given)) return undecided('the judge skipped it');
  const { answers, passMark, eachTurn } = criterion;
  const [quote = '', why = ''] = [given.quote, given.reason].map((text) => (typeof text === 'string' ? text : ''));
  const explained = (start: string): string => [start, shorten(why, MAX_REASON_LENGTH)].filter(Boolean).join(': ');
  const answer = answerWord(given.answer);
  if (eachTurn && answer === NOT_APPLICABLE) return { outcome: 'not_exercised' };
  if (!answers.includes(answer)) {
    return undecided(explained(`the judge ${answer === CANNOT_TELL ? 'could not tell' : 'gave no listed answer'}`));
  }
  const reason = explained(passMark === 'yes' ? '' : `scored ${answer}, with a pass mark of ${passMark}`);
  const turn = turnQuoted(quote, eachTurn ? events.filter((event) => event.turn === events.at(-1)?.turn) : events);
  const score = eachTurn && { score: Number(answer) };
  // An omission has nothing to quote, so only a pass needs evidence.
  if (answers.indexOf(answer) < answers.indexOf(passMark)) return { outcome: 'fail', reason, turn, ...score };
  const quoted = `"${shorten(quote, MAX_REASON_LENGTH)}"`;
  if (turn === undefined)
    return undecided(
      `the judge passed it on words that are not ${eachTurn ? 'in that answer' : "the agent's"}: ${quoted}`,
    );
  return { outcome: 'pass', reason: `${reason} (${quoted})`.trim(), ...score };
}

function undecided(reason: string): Omit<JudgeResult, 'id'> {
  return { outcome: 'undecided', reason };
}
