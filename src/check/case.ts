import type { JsonObject } from '../base/json.ts';
import type { RecordEvent } from '../record/record.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { Undoes } from '../world/tool.ts';
import type { Checker } from './checker.ts';

/** What the project supplies for scoring. */
export interface Rules {
  checkers: Record<string, Checker>;
  /** Tool name -> what a successful call of it cancels. */
  undoes: Record<string, Undoes[]>;
  initialState: JsonObject;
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
