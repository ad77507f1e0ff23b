import type { AgentAdapter, ToolOffer } from '../agent/adapter.ts';
import type { MaskSettings } from '../cassette/masker.ts';
import type { CheckConfig } from '../check/input.ts';
import type { AskOptions } from '../judge/ask.ts';
import type { ConversationRecord, RecordEvent } from '../record/record.ts';
import type { Verdict } from '../record/verdict.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { Hooks, Tools } from '../tools/tool.ts';
import type { ToolRunnerOptions } from '../tools/tool-runner.ts';
import type { Simulator } from '../user/simulator.ts';
import type { Fault } from '../util/fault.ts';
import type { JsonObject } from '../util/json.ts';
import type { MiddlewareFactory } from './middleware.ts';
import type { TurnTimer } from './turn-timer.ts';

/** What all the conversations of a run share. */
export interface EngineSetup {
  project: {
    tools: Tools;
    hooks: Hooks;
    rules: CheckConfig;
    masks: MaskSettings;
    settings: { now?: string; allow_live_writes?: boolean };
  };
  adapter: AgentAdapter;
  /** The agent is in another process. */
  isRemote?: boolean;
  /** Outermost first. */
  middleware: readonly MiddlewareFactory[];
  /** `system.options` from the project file. */
  options: JsonObject;
  toolOffers: readonly ToolOffer[];
  /** The project's, and those of the agent's own that `system.read_only` names. */
  readOnlyTools: readonly string[];
  /** The agent's own model calls go on the cassettes. */
  replaysModel: boolean;
  toolCode: ToolRunnerOptions['codeOf'];
  timer: TurnTimer;
  simulator: Simulator;
  stallAfter: number;
  /** A model that cannot be reached leaves the verdict undecided and the conversation whole. */
  score(scoring: Scoring): Promise<{ verdict: Verdict; fault?: Fault }>;
  /** Gets a record that was closed, and what its agent has said or called since. */
  onLateActs?(scenario: Scenario, record: Omit<ConversationRecord, 'ending'>, late: RecordEvent[]): void;
  /** Something has shown that a conversation which is over allows no verdict. `id` is its record's. */
  onWithdrawn?(id: string, reason: string, late: RecordEvent[]): void;
  onWarning(message: string): void;
  /** Gets the name of something that the agent sent, and that is no part of its answer. */
  onLeftOut(name: string): void;
}

export interface Scoring extends AskOptions {
  scenario: Scenario;
  /** The answer about a prose goal is added to its events, if it lacks one for the last turn. */
  record: ConversationRecord;
}
