import { judgeSetupKey } from '../cassette/keys.ts';
import { type ModelConfig, modelIdentity } from '../model/config.ts';
import type { Model } from '../model/model.ts';
import type { RecordEvent } from '../record/record.ts';
import type { CheckVerdict } from '../record/verdict.ts';
import { describeFacts } from '../scenario/describe.ts';
import { digest } from '../util/digest.ts';
import type { JsonObject } from '../util/json.ts';
import type { AskOptions } from './ask.ts';
import type { Criterion } from './criteria.ts';
import { askAbout, type JudgeRequest, type JudgeResult } from './results.ts';
import { transcriptAsData, transcriptVariants } from './transcript.ts';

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
}

interface JudgeQuestion extends AskOptions {
  facts: JsonObject;
  events: readonly RecordEvent[];
  criteria: readonly Criterion[];
}

export function judgeVersion({ config, prompt }: JudgeDefinition): string {
  return digest([JUDGE_REVISION, modelIdentity(config), prompt]);
}

/** A verdict on each criterion, through the cassette. */
export async function askJudge(judge: Judge, question: JudgeQuestion): Promise<CheckVerdict[]> {
  const { criteria } = question;
  const verdicts: CheckVerdict[] = [];
  for (let start = 0; start < criteria.length; start += MAX_PER_CALL) {
    const results = await askRecorded(judge, { ...question, criteria: criteria.slice(start, start + MAX_PER_CALL) });
    for (const result of results) verdicts.push({ ...result, judged: true });
  }
  return verdicts;
}

async function askRecorded(judge: Judge, question: JudgeQuestion): Promise<JudgeResult[]> {
  const { criteria, events, recorder, retryUndecided, signal } = question;
  const facts = describeFacts(question.facts);
  const isDecided = ({ outcome }: JudgeResult): boolean => outcome !== 'undecided';
  let earlier: JudgeResult[] | undefined;
  const { reply } = await recorder.call<JudgeResult[]>(
    {
      kind: 'judge',
      setup: judgeSetupKey(recorder.masks, { version: judge.version, criteria: [...criteria], facts }),
      request: recorder.masks.digest(transcriptAsData(events)),
      call: criteria.map(({ id }) => id),
      model: judge.config.model,
      accepts(results) {
        earlier = results;
        return !retryUndecided || recorder.callsNothing || results.every(isDecided);
      },
    },
    async (withUsage) => {
      const request = { model: withUsage(judge.model), prompt: judge.prompt, facts, events, signal };
      if (!earlier) return judgeCriteria(criteria, request);
      // Only undecided criteria are asked again, one at a time. Asking about a failed one would give it a second chance.
      const again = earlier.map((result, index) =>
        isDecided(result) ? [result] : judgeCriteria(criteria.slice(index, index + 1), request),
      );
      return (await Promise.all(again)).flat();
    },
  );
  return reply;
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
