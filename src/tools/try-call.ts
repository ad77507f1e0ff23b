import type { ToolEvent } from '../record/record.ts';
import { failureBy, failureIn } from '../record/tool-failure.ts';
import { messageOf } from '../util/errors.ts';
import type { Json, JsonObject } from '../util/json.ts';
import type { FixtureState } from './fixture-state.ts';
import type { Tool } from './tool.ts';

/** Makes a call outside any conversation. `error` is set if `run` threw, or if its result says that it failed. */
export async function tryCall(
  tool: Tool,
  call: Pick<ToolEvent, 'name' | 'args' | 'read_only'>,
  state: FixtureState,
  run: (state: JsonObject) => Promise<Json>,
): Promise<Pick<ToolEvent, 'result' | 'changes' | 'error'>> {
  try {
    const { result, changes } = await state.change(run);
    const error = tool.failed ? failureBy(tool.failed.bind(tool), result, call.args) : failureIn(result, call);
    return { result, changes, error };
  } catch (error) {
    return { error: messageOf(error) };
  }
}
