// The parts of recordings' keys. Stored cassettes depend on the order of the fields in each list.

import type { Json, JsonObject } from '../util/json.ts';
import type { ConversationMasks } from './conversation-masks.ts';

export function userSetupKey(
  masks: ConversationMasks,
  key: {
    version: string;
    briefBefore: JsonObject;
    briefAfter: JsonObject;
    mindChangesAt: number;
    seed: number;
    policy?: Json;
  },
): string {
  const policy = key.policy === undefined ? [] : [key.policy];
  return masks.digestWith(key.version, [key.briefBefore, key.briefAfter, key.mindChangesAt, key.seed, ...policy]);
}

export function goalSetupKey(masks: ConversationMasks, key: { version: string; goal: string; facts: string }): string {
  return masks.digestWith(key.version, [key.goal, key.facts]);
}

export function judgeSetupKey(
  masks: ConversationMasks,
  key: { version: string; criteria: Json; facts: string },
): string {
  return masks.digestWith(key.version, [key.criteria, key.facts]);
}

/** What a tool's recorded results depend on besides the calls. */
export interface ToolSetup {
  /** The frozen clock. */
  now: string | undefined;
  /** The scenario's own, without what a setup hook adds. */
  context: JsonObject;
}

export function toolSetupKey(masks: ConversationMasks, { now, context }: ToolSetup): string {
  return masks.digestWith(now ?? null, [context]);
}

export function toolCallKey(masks: ConversationMasks, { name, args }: { name: string; args: Json }): string {
  return masks.digestWith(name, [args]);
}
