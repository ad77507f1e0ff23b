import { NOT_FINISHED, NOT_RUN } from '../../record/no-result.ts';
import { sumUsage, type Usage } from '../../record/usage.ts';
import { decoded } from '../../util/exact-json.ts';
import { isObject } from '../../util/json.ts';
import { valueAt } from '../../util/json-path.ts';
import { memo } from '../../util/memo.ts';
import { asFields, asList, type Fields } from '../../wire/fields.ts';

/** Sees one run of a graph through LangChain's callbacks, which also reach sub-agents that keep their own messages. */
export class GraphWatcher {
  readonly #calls = new Map<unknown, Fields>();
  readonly #usages: (Usage | undefined)[] = [];
  readonly handler: object;
  /** By the id of an interrupt, the innermost call that it stopped. */
  readonly interrupted = new Map<unknown, Fields | undefined>();

  constructor(usageOf: (message: Fields) => Usage | undefined) {
    const settle = (runId: unknown, outcome: Fields): void => void Object.assign(this.#calls.get(runId) ?? {}, outcome);
    this.handler = {
      // Otherwise they run in the background, after the answer.
      awaitHandlers: true,
      handleToolStart: (...[, input, runId, , , , name, id]: unknown[]) => {
        const args = decoded(input);
        this.#calls.set(runId, { id, name, input: isObject(args) ? args : { input: args }, error: NOT_FINISHED });
      },
      handleToolEnd: (output: unknown, runId: unknown) => {
        // A tool that updates the graph's state returns a command, with its message inside.
        const updated = asList(valueAt(output, 'update.messages')).findLast((one) => asFields(one).tool_call_id);
        const { tool_call_id, content, status } = asFields(updated ?? output);
        const result = tool_call_id ? content : asFields(output).lg_name === 'Command' ? null : output;
        settle(runId, { result, error: tool_call_id && status === 'error' ? true : undefined });
      },
      handleToolError: (error: unknown, runId: unknown) => {
        const { name, interrupts } = Object(error);
        for (const one of asList(interrupts)) memo(this.interrupted, asFields(one).id, () => this.#calls.get(runId));
        settle(runId, { error: /Interrupt$/.test(name) ? NOT_RUN : name === 'ParentCommand' ? undefined : error });
      },
      handleLLMEnd: (output: unknown) =>
        this.#usages.push(usageOf(asFields(Object(output).generations?.[0]?.[0]?.message))),
    };
  }

  /** In the order in which they began. */
  get calls(): Fields[] {
    return [...this.#calls.values()];
  }

  get usage(): Usage | undefined {
    return sumUsage(this.#usages);
  }
}
