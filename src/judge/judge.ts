import type { Player } from '../cassette/recorder.ts';
import { type ModelConfig, modelIdentity } from '../model/config.ts';
import type { Model } from '../model/model.ts';
import type { RecordEvent } from '../record/record.ts';
import type { CheckVerdict } from '../record/verdict.ts';
import { describeFacts } from '../scenario/describe.ts';
import { digest } from '../util/digest.ts';
import type { JsonObject } from '../util/json.ts';
import type { Criterion } from './criteria.ts';
import { askAbout, type Hearing, type Ruling } from './results.ts';
import { transcriptAsData } from './transcript.ts';
import { readingsOf } from './transcript-variants.ts';

/** Part of the judge's version: raise it with any change to how criteria are worded or answers are read. */
const JUDGE_REVISION = 1;
/** A longer list invites a model to skip items, and its reply to be cut off. */
const MOST_PER_CALL = 8;

export interface JudgeDefinition {
  config: ModelConfig;
  prompt: string;
}

export interface Judge extends JudgeDefinition {
  model: Model;
  version: string;
}

export interface JudgeQuestion {
  criteria: readonly Criterion[];
  facts: JsonObject;
  events: readonly RecordEvent[];
  player: Player;
  /** Ask again, one at a time, about the criteria that the recording left undecided. */
  insist?: boolean;
  signal?: AbortSignal;
}

export function judgeVersion({ config, prompt }: JudgeDefinition): string {
  return digest([JUDGE_REVISION, modelIdentity(config), prompt]);
}

/** A verdict on each criterion, through the cassette. */
export async function askJudge(judge: Judge, question: JudgeQuestion): Promise<CheckVerdict[]> {
  const { criteria } = question;
  const verdicts: CheckVerdict[] = [];
  for (let start = 0; start < criteria.length; start += MOST_PER_CALL) {
    const rulings = await recorded(judge, { ...question, criteria: criteria.slice(start, start + MOST_PER_CALL) });
    for (const ruling of rulings) verdicts.push({ ...ruling, judged: true });
  }
  return verdicts;
}

async function recorded(judge: Judge, question: JudgeQuestion): Promise<Ruling[]> {
  const { criteria, events, player, insist, signal } = question;
  const facts = describeFacts(question.facts);
  const isDecided = ({ outcome }: Ruling): boolean => outcome !== 'undecided';
  let earlier: Ruling[] | undefined;
  const { reply } = await player.play<Ruling[]>(
    {
      kind: 'judge',
      setup: player.digestOf([judge.version, criteria.map((criterion) => ({ ...criterion })), facts]),
      request: player.digestOf(transcriptAsData(events)),
      call: criteria.map(({ id }) => id),
      model: judge.config.model,
      accepts(rulings) {
        earlier = rulings;
        return !insist || player.callsNothing || rulings.every(isDecided);
      },
    },
    async (meter) => {
      const hearing = { model: meter(judge.model), prompt: judge.prompt, facts, events, signal };
      if (!earlier) return rule(criteria, hearing);
      // A decision stands, or asking again would be a second chance at a better one.
      const again = earlier.map((ruling, index) =>
        isDecided(ruling) ? [ruling] : rule(criteria.slice(index, index + 1), hearing),
      );
      return (await Promise.all(again)).flat();
    },
  );
  return reply;
}

/** A criterion passes only in every reading of the conversation. */
async function rule(criteria: readonly Criterion[], hearing: Hearing): Promise<Ruling[]> {
  const rulings = new Map<string, Ruling>();
  let open = criteria;
  for (const events of readingsOf(hearing.events)) {
    if (open.length === 0) break;
    for (const ruling of await askAbout(open, { ...hearing, events })) {
      if (ruling.outcome !== 'pass' || !rulings.has(ruling.id)) rulings.set(ruling.id, ruling);
    }
    open = open.filter(({ id }) => rulings.get(id)?.outcome === 'pass');
  }
  return [...rulings.values()];
}
