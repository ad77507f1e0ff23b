import type { System } from '../../agent/agent.ts';
import type { Case } from '../../agent/case.ts';
import type { Call } from '../../check/calls.ts';
import type { History } from '../../check/history.ts';
import type { RecordEvent } from '../../record/record.ts';
import type { Tools } from '../../tools/tool.ts';

/** What a fault may know of the scenario that it is applied to. */
export interface Target {
  /** The conversation with the agent as it is. */
  history: History;
  /** The project has an `observe` hook, so goals may rest on a backend that only real writes change. */
  observes: boolean;
  tools: Tools;
}

/** Holds one conversation with a faulty agent. It calls `note` when the fault takes effect, with what it did. */
export type MutatedAgent = (system: System, current: Case, note: (what: string) => void) => unknown;

export interface Mutation {
  name: string;
  /** The user's agent takes part, so its writes have to be kept from live tools. */
  runsAgent: boolean;
  /** Text says why the fault cannot be applied. */
  prepare(target: Target): MutatedAgent | string;
}

/** The first observation is always recorded, and a later one only when it differs. */
export function backendChanged(events: readonly RecordEvent[]): boolean {
  return events.filter(({ type }) => type === 'observation').length > 1;
}

export function standingWrites(calls: readonly Call[]): Call[] {
  return calls.filter(({ writes, error, undoneBy }) => writes && error === undefined && !undoneBy);
}
