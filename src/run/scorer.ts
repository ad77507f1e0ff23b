import { Fault } from '../base/fault.ts';
import type { Player } from '../cassette/player.ts';
import type { CassetteMode } from '../cassette/recording.ts';
import { score } from '../check/score.ts';
import { askGoal, type GoalReader } from '../judge/goal-question.ts';
import type { Project } from '../project/project.ts';
import { isCutShort } from '../record/ending.ts';
import type { ConversationRecord } from '../record/record.ts';
import type { Verdict } from '../record/verdict.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { ModelInfo } from '../store/manifest.ts';

export interface Scoring {
  scenario: Scenario;
  /** The answer about a prose goal is added to its events, if it lacks one for the last turn. */
  record: ConversationRecord;
  player: Player;
  /** Ask again where a recorded answer was "cannot tell". */
  insist?: boolean;
  signal?: AbortSignal;
}

/** Gives the verdict on a finished conversation: in a run, on resuming, and when rescoring. */
export interface Scorer {
  judge?: ModelInfo;
  /** A model that cannot be reached leaves the verdict undecided and the conversation whole. */
  score(scoring: Scoring): Promise<{ verdict: Verdict; fault?: Fault }>;
}

export interface ScorerOptions {
  mode: CassetteMode;
  onWarning(message: string): void;
}

export function createScorer(
  project: Project,
  { goalReader }: { goalReader?: GoalReader },
  _options: ScorerOptions,
): Scorer {
  return {
    async score(scoring) {
      const fault = goalReader && (await settleProseGoal(goalReader, scoring));
      return { verdict: score({ ...scoring.record, scenario: scoring.scenario }, project.rules), fault };
    },
  };
}

async function settleProseGoal(reader: GoalReader, scoring: Scoring): Promise<Fault | undefined> {
  const { scenario, record, player, insist, signal } = scoring;
  const { events } = record;
  if (typeof scenario.goal !== 'string' || isCutShort(record.ending)) return undefined;
  const turn = events.findLast(({ type }) => type === 'agent')?.turn ?? 0;
  const last = events.findLast((event) => event.type === 'goal_check');
  if (last?.turn === turn && (last.met !== null || !insist)) return undefined;
  try {
    const facts = { ...scenario.facts, ...record.facts };
    events.push(await askGoal(reader, { goal: scenario.goal, facts, events, player, insist, signal }));
    return undefined;
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    events.push({ type: 'goal_check', turn, met: null, reason: error.message });
    return error;
  }
}
