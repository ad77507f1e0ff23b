import type { System } from '../../agent/agent.ts';
import type { Answer } from '../../agent/answer.ts';
import { type Case, withCase } from '../../agent/case.ts';
import { patched } from '../../check/state.ts';
import type { RecordEvent, ToolEvent } from '../../record/record.ts';
import type { Tool, Tools } from '../../tools/tool.ts';

/** Gives the recorded answers of `turns` in the agent's place, and then hands the conversation over to it. */
export function restoring(system: System, turns: readonly RecordEvent[][], tools: Tools): System {
  return {
    ...system,
    async talk(current) {
      const user = current.simulatedUser();
      const [greeting = [], ...later] = turns;
      let message = await user.opening(await answerAgain(greeting, current, tools));
      for (const events of later) {
        if (message === null) return;
        message = await user.reply((await answerAgain(events, current, tools)) ?? '');
      }
      if (message === null) return;
      const handle = { ...user, opening: async () => message };
      const restoredCalls = turns.map((events) => events.filter((event) => event.type === 'tool'));
      const restored: Case = { ...current, restoredCalls, simulatedUser: () => handle };
      await withCase(restored, () => system.talk(restored));
    },
  };
}

async function answerAgain(events: readonly RecordEvent[], current: Case, tools: Tools): Promise<Answer | undefined> {
  const calls = events.filter((event) => event.type === 'tool');
  for (const call of calls.filter(({ source }) => source !== 'reported')) {
    // A call that failed then is to fail now. A fault of ours has ended the conversation by itself.
    await current.callTool(call.name, toolFor(call, tools), call.args).catch(() => undefined);
  }
  const text = events.find((event) => event.type === 'agent')?.text;
  const toolCalls = calls
    .filter(({ source }) => source === 'reported')
    .map(({ name, args, result, error, read_only }) => ({ name, args, result, error, readOnly: read_only }));
  return text === undefined ? undefined : { text, toolCalls, usage: { calls: 0 } };
}

/** A write to the outside goes through its tool and cassette again, or later calls would meet a backend without it. */
function toolFor(call: ToolEvent, tools: Tools): Tool {
  const declared = Object.hasOwn(tools, call.name) ? tools[call.name] : undefined;
  if (declared && call.source !== 'fixture' && !call.read_only) return declared;
  return {
    readOnly: call.read_only,
    apply(state) {
      if (call.error !== undefined) throw new Error(call.error);
      // The state is a draft, so the recorded changes are made in place.
      patched(state, call.changes ?? []);
      return call.result;
    },
  };
}

/** A restored answer took none of the agent's time, and a restored call was no fixture's unless it was so then. */
export function markAsRestored(events: RecordEvent[], before: readonly RecordEvent[][]): void {
  const recorded = before.flat().filter((event) => event.type === 'tool');
  for (const event of events.filter(({ turn }) => turn < before.length)) {
    if (event.type === 'agent') event.ms = undefined;
    if (event.type === 'tool' && recorded.shift()?.source !== 'fixture' && event.source === 'fixture')
      event.source = 'replayed';
  }
}

/** A call of one of the agent's own tools, which only the agent can make again. */
export function unrestorableWrite(turns: readonly RecordEvent[][], tools: Tools): ToolEvent | undefined {
  const writes = turns
    .flat()
    .filter((event) => event.type === 'tool')
    .filter(({ read_only }) => !read_only);
  return writes.find(
    ({ name, source }) => source === 'reported' || (source !== 'fixture' && !Object.hasOwn(tools, name)),
  );
}
