import type { JsonObject } from '../base/json.ts';
import type { RecordEvent } from '../record/record.ts';
import type { CheckerSpec, Scenario } from '../scenario/scenario.ts';
import type { Undoes } from '../world/tool.ts';
import type { Checker } from './checker.ts';

/** A check that holds from the start of every conversation. */
export interface ProjectCheck {
  id: string;
  checker: CheckerSpec;
  critical?: boolean;
}

/** What the project supplies for scoring. */
export interface Rules {
  checkers: Record<string, Checker>;
  /** Tool name -> what a successful call of it cancels. */
  undoes: Record<string, Undoes[]>;
  initialState: JsonObject;
  everyConversation?: readonly ProjectCheck[];
}

/** A conversation, whole or so far. */
export interface Played {
  scenario: Scenario;
  events: readonly RecordEvent[];
  now?: string;
  /** What the `setup` hook added to the scenario's own. */
  facts?: JsonObject;
  context?: JsonObject;
}
