import type { Case } from '../../agent/case.ts';
import type { ToolEvent } from '../../record/record.ts';
import { InfrastructureError } from '../../tools/infrastructure.ts';
import type { Tool } from '../../tools/tool.ts';
import { digest } from '../../util/digest.ts';
import { Fault } from '../../util/fault.ts';
import { isObject, type Json, toJson } from '../../util/json.ts';
import type { Target } from './mutation.ts';
import { aroundTools } from './wrap-case.ts';

/** The error of a conversation that was ended to keep a call from a live tool. */
export const WITHHELD = 'the faulty agent called a live tool that writes, and the call was withheld';

function writesOutside(tool: Tool): boolean {
  return !('apply' in tool) && !tool.readOnly;
}

/** With the write withheld, the backend would fail the scenario whatever the fault. */
export function needsLiveWrite({ history, observes }: Target): boolean {
  const isOutside = ({ source, read_only }: ToolEvent): boolean =>
    !read_only && source !== 'fixture' && source !== 'reported';
  return observes && history.input.events.some((event) => event.type === 'tool' && isOutside(event));
}

/** Answers each call of a live tool that writes with what that tool gave the agent as it is. */
export function withoutLiveWrites(current: Case, target: Target): Case {
  return aroundTools(current, target.tools, (name, tool, args, call) => {
    if (!writesOutside(tool)) return call(args);
    return current.callTool(name, { apply: () => standInResult(name, toJson(args ?? {}), target) }, args);
  });
}

function standInResult(name: string, args: Json, { history, observes }: Target): Json {
  const calls = observes ? [] : history.calls.filter((call) => call.name === name);
  const same = calls.find((call) => digest(call.args) === digest(args));
  if (same && same.result === undefined) throw new Error(same.error);
  const result = (same ?? calls.find(({ error }) => error === undefined))?.result;
  // The cause lets it past the tools' own error handling. It ends this conversation alone, unscored.
  if (result === undefined) throw new Fault('infrastructure_error', WITHHELD, { cause: new InfrastructureError() });
  if (same || !isObject(result) || !isObject(args)) return result;
  return Object.fromEntries(Object.entries(result).map(([key, value]) => [key, args[key] ?? value]));
}
