import type { Ending } from '../record/ending.ts';
import type { RecordEvent } from '../record/record.ts';
import type { CheckerSpec, Scenario } from '../scenario/scenario.ts';
import type { Tool, Undoes } from '../tools/tool.ts';
import type { JsonObject } from '../util/json.ts';
import type { Checker } from './checker.ts';
import type { Questions } from './question.ts';

/** A check that holds from the start of every conversation. */
export interface ProjectCheck {
  id: string;
  checker: CheckerSpec;
  critical?: boolean;
}

export interface KnownTool extends Pick<Tool, 'failed' | 'readOnly' | 'idempotent'> {
  /** The names of its arguments, if it declares them. */
  parameters?: string[];
  /** It is only listed under `agent_tools`, so its calls do not go through Sparring. */
  isAgentsOwn?: true;
}

/** What the project supplies for scoring. */
export interface CheckConfig {
  checkers: Record<string, Checker>;
  /** Tool name -> what a successful call of it cancels. */
  undoes: Record<string, Undoes[]>;
  initialState: JsonObject;
  everyConversation?: readonly ProjectCheck[];
  tools?: Record<string, KnownTool>;
  /** Tools whose writes need no place in a goal. */
  allow?: readonly string[];
}

/** A conversation, whole or so far. */
export interface CheckInput {
  scenario: Scenario;
  events: readonly RecordEvent[];
  /** Absent while it goes on. */
  ending?: Ending;
  now?: string;
  /** What the `setup` hook added to the scenario's own. */
  facts?: JsonObject;
  context?: JsonObject;
  /** As in the record. */
  tools_offered?: readonly string[];
  /** The questions to the judge about its messages, with any answers. */
  questions?: Questions;
}
