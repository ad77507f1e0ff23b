import type { Project } from '../../project/project.ts';
import type { ConversationRecord, RecordEvent } from '../../record/record.ts';
import { splitIntoTurns } from '../../record/turns.ts';
import { scenarioDigest } from '../../scenario/canonical.ts';
import type { SuiteEntry } from '../../scenario/scenario.ts';
import type { Result } from '../../store/result.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { InputError } from '../../util/errors.ts';
import { type GoalOptions, hasGoal, scenarioToContinue } from '../pin/index.ts';
import { findResult } from '../runs/index.ts';

/** The recorded conversation that branches start from. */
export interface Origin {
  run: StoredRun;
  /** The scenario as it was then, or the one that was drafted for a log. */
  entry: SuiteEntry;
  result: Result;
  record: ConversationRecord;
  /** It had no scenario. */
  isLog: boolean;
}

export interface OriginOptions extends GoalOptions {
  /** Which of the scenario's conversations. The default is the first that did not pass. */
  replicate?: number;
}

export function readOrigin(project: Project, run: StoredRun, scenario: string, options: OriginOptions): Origin {
  const result = findResult(run, scenario, options.replicate);
  if (result.turns === 0) throw new InputError(`${scenario} ended before its first turn, so there is nothing to fork.`);
  const record = run.conversation(result);
  if (record.withheld) {
    throw new InputError(
      `${scenario} holds credentials that cannot be put back here. Fork it on the machine that ran it, or run it again.`,
    );
  }
  const entry = run.scenarios().get(scenario);
  if (entry && hasGoal(entry.scenario)) {
    if (options.goal !== undefined || options.accept || options.intent !== undefined) {
      throw new InputError(
        `${scenario} has a goal of its own. --goal, --accept and --intent are for logged conversations.`,
      );
    }
    return { run, entry, result, record, isLog: false };
  }
  const drafted = scenarioToContinue(project, run, result, options);
  return {
    run,
    entry: { scenario: drafted, digest: scenarioDigest(drafted), file: run.id },
    result,
    record: { ...record, now: drafted.now ?? project.settings.now, events: withOneAnswerPerTurn(record.events) },
    isLog: true,
  };
}

/** Stands for the answer where a person wrote again before the agent had answered. */
const NO_ANSWER = '…';

/** The engine takes one message and one answer a turn, where a log may have several answers or none. */
function withOneAnswerPerTurn(events: readonly RecordEvent[]): RecordEvent[] {
  return splitIntoTurns(events).flatMap((ofTurn, turn): RecordEvent[] => {
    const text = ofTurn.flatMap((event) => (event.type === 'agent' && event.text.trim()) || []).join('\n\n');
    const others = ofTurn.filter(({ type }) => type !== 'agent');
    return turn === 0 && !text ? others : [...others, { type: 'agent', turn, text: text || NO_ANSWER }];
  });
}
