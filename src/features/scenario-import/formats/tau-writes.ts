import { fitsAny } from '../../../check/names.ts';
import { shorten } from '../../../redact/cut.ts';
import { FixtureState } from '../../../tools/fixture-state.ts';
import type { FixtureTool } from '../../../tools/tool.ts';
import { tryCall } from '../../../tools/try-call.ts';
import { toJson } from '../../../util/json.ts';
import type { ImportTarget } from '../target.ts';
import type { ExpectedCall, Task } from '../task.ts';

/** The tools of the benchmarks' own domains that leave the database alone. */
export const LOOKUPS = ['get_*', 'find_*', 'list_*', 'search_*', 'calculate', 'think', 'transfer_to_human_agents'];

/**
 * The reference calls that make the wanted database. The benchmarks ignore one that is refused or changes nothing,
 * where a goal would demand it, so the calls are tried on the project's fixtures. No other kind of tool is run.
 */
export async function findWrites(
  calls: readonly ExpectedCall[],
  target: ImportTarget,
  { gaps, notes }: Task,
): Promise<ExpectedCall[]> {
  const state = new FixtureState(target.rules.initialState);
  const writes: ExpectedCall[] = [];
  for (const call of calls.filter(({ name }) => !target.readOnly.includes(name))) {
    const tool = Object.hasOwn(target.tools, call.name) ? target.tools[call.name] : undefined;
    const isLookup = fitsAny(LOOKUPS, call.name);
    if (tool && 'apply' in tool) {
      const problem = await whyNoWrite(tool, call, state, target.now);
      if (!problem) writes.push(call);
      else if (!isLookup) gaps.push(`On your fixtures, the reference call of ${call.name} ${problem}. It is left out.`);
    } else if (!isLookup) {
      writes.push(call);
      notes.push(
        'The project has no fixtures to try the reference calls on, so each write is demanded, even one that the benchmark would refuse.',
      );
    }
  }
  return writes;
}

async function whyNoWrite(
  tool: FixtureTool,
  call: ExpectedCall,
  state: FixtureState,
  now: Date,
): Promise<string | undefined> {
  const environment = { now, context: {}, conversationId: 'import', signal: new AbortController().signal };
  const { error, changes } = await tryCall(tool, call, state, async (draft) =>
    toJson(await tool.apply(draft, structuredClone(call.args), environment)),
  );
  if (error !== undefined) return `fails with "${shorten(error, 80)}"`;
  return changes?.length === 0 ? 'changes nothing' : undefined;
}
