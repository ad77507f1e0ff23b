import type { ToolEvent } from '../../record/record.ts';
import { FixtureState } from '../../tools/fixture-state.ts';
import { toolReplyResult } from '../../tools/outside-call.ts';
import type { ToolEnvironment } from '../../tools/tool.ts';
import { tryCall } from '../../tools/try-call.ts';
import { withDeadline } from '../../util/async.ts';
import { InputError } from '../../util/errors.ts';
import type { Json, JsonObject } from '../../util/json.ts';
import type { ToolSpec } from './sources.ts';

export type TriedCall = Pick<ToolEvent, 'name' | 'result' | 'error' | 'changes' | 'read_only' | 'source'> & {
  args: JsonObject;
};

const TIMEOUT_MS = 30_000;

/** Tries calls on a copy of the state. A write that reaches outside is never made. */
export class Trial {
  readonly #state: FixtureState;
  readonly #environment: ToolEnvironment;

  constructor(state: JsonObject, environment: ToolEnvironment) {
    this.#state = new FixtureState(state);
    this.#environment = environment;
  }

  /** Its `source` is `reported` if the call could not be made. */
  async call(spec: ToolSpec, args: JsonObject): Promise<TriedCall> {
    const { name, tool, readOnly } = spec;
    const call = { name, args, ...(readOnly && { read_only: true as const }) };
    if (!tool || !canTry(spec)) return { ...call, source: 'reported', result: {} };
    const run = async (state: JsonObject): Promise<Json> => {
      const given = [structuredClone(args), this.#environment] as const;
      return toolReplyResult(name, await ('apply' in tool ? tool.apply(state, ...given) : tool.call(...given)));
    };
    const trying = tryCall(tool, call, this.#state, run);
    const deadline = { timeoutMs: TIMEOUT_MS, signal: this.#environment.signal };
    const timeout = (): Error => new InputError(`The tool ${name} gave no answer within ${TIMEOUT_MS / 1000} s.`);
    return { ...call, source: 'fixture', ...(await withDeadline(trying, deadline, timeout)) };
  }
}

export function canTry({ tool, readOnly }: ToolSpec): boolean {
  return tool !== undefined && (readOnly || 'apply' in tool);
}

/** For a lookup that is made for many records, and so must not reach outside. */
export function onlyIfFixture(spec: ToolSpec): ToolSpec {
  return spec.tool && 'apply' in spec.tool ? spec : { ...spec, tool: undefined };
}
