import type { JsonObject } from '../util/json.ts';
import type { ToolEnvironment } from './tool.ts';

export interface HookEnvironment extends ToolEnvironment {
  /** The scenario's id. */
  id: string;
  replicate: number;
}

type Maybe<T> = T | undefined | Promise<T | undefined>;

/** The hooks module exports these by name, or as its default export. Each runs per conversation. */
export interface Hooks {
  /** Seeds a backend. What it returns is added to the scenario's `context` and `facts`. */
  setup?(conversation: HookEnvironment): Maybe<{ context?: JsonObject; facts?: JsonObject }>;
  /** Reads the backend after each answer. Goals and checks see the result as the state. */
  observe?(conversation: HookEnvironment): Maybe<JsonObject>;
  teardown?(conversation: HookEnvironment): unknown;
}
