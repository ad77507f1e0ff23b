import { importBeside } from '../../config/module.ts';
import { NOT_RUN } from '../../record/no-result.ts';
import { ofModel, sumUsage, type Usage } from '../../record/usage.ts';
import { decoded } from '../../util/exact-json.ts';
import { isObject } from '../../util/json.ts';
import { valueAt } from '../../util/json-path.ts';
import { memo } from '../../util/memo.ts';
import { asFields, asList, type Fields } from '../../wire/fields.ts';
import { readUsage } from '../../wire/usage.ts';
import type { Method } from '../tool-kinds.ts';
import { CallWatcher } from './call-watcher.ts';

interface Manager {
  handlers: object[];
  addHandler(handler: object, isInherited: boolean): void;
}

interface Sdk {
  CallbackManager: { new (): Manager; configure: Method };
  ensureHandler(methods: object): object;
}

interface Tools {
  StructuredTool: { prototype: { name: string; call(...args: unknown[]): unknown } };
}

const HANDLER_NAME = 'sparring';
const watchers = new WeakMap<CallWatcher, GraphWatcher>();
const watchedSdks = new WeakSet<Sdk>();

/** For a graph that the user's code invokes. Each tool and model asks `configure` for its callbacks. */
export async function watch(file: string): Promise<void> {
  const sdk = await importBeside<Sdk>('@langchain/core/callbacks/manager', file);
  if (watchedSdks.has(sdk)) return;
  watchedSdks.add(sdk);
  const { CallbackManager } = sdk;
  const configure = CallbackManager.configure.bind(CallbackManager);
  CallbackManager.configure = (...args) => {
    const [given, watcher] = [configure(...args) as Manager | undefined, GraphWatcher.current()];
    if (!watcher || given?.handlers.some((one) => asFields(one).name === HANDLER_NAME)) return given;
    const manager = given ?? new CallbackManager();
    manager.addHandler(sdk.ensureHandler(watcher.handler), false);
    return manager;
  };
  const { prototype } = (await importBeside<Tools>('@langchain/core/tools', file)).StructuredTool;
  const { call } = prototype;
  // Callbacks learn only the run's name, which a tool may inherit from its node.
  prototype.call = function (input, config, ...rest) {
    const isRenamed = CallWatcher.current() && isObject(config) && config.runName !== undefined;
    return call.call(this, input, isRenamed ? { ...config, runName: this.name } : config, ...rest);
  };
}

export function usageOf({ usage_metadata, response_metadata }: Fields): Usage | undefined {
  const usage = readUsage(usage_metadata);
  return usage && ofModel(asFields(response_metadata).model_name, usage);
}

/** Sees one turn's runs through LangChain's callbacks, which also reach sub-agents that keep their own messages. */
export class GraphWatcher {
  readonly #calls = new Map<unknown, Fields>();
  readonly #usages: (Usage | undefined)[] = [];
  readonly handler: object;
  /** By the id of an interrupt, the innermost call that it stopped. */
  readonly interrupted = new Map<unknown, Fields | undefined>();

  static of(turn: CallWatcher): GraphWatcher {
    return memo(watchers, turn, () => new GraphWatcher(turn));
  }

  static current(): GraphWatcher | undefined {
    const turn = CallWatcher.current();
    return turn && GraphWatcher.of(turn);
  }

  private constructor(turn: CallWatcher) {
    const settle = (runId: unknown, outcome: Fields): void => void Object.assign(this.#calls.get(runId) ?? {}, outcome);
    this.handler = {
      name: HANDLER_NAME,
      // Otherwise they run in the background, after the answer.
      awaitHandlers: true,
      handleToolStart: (...[, input, runId, , , , name, id]: unknown[]) => {
        const args = decoded(input);
        this.#calls.set(runId, turn.start({ id, name, input: isObject(args) ? args : { input: args } }));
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

  /** False if the graph is of another copy of LangChain. */
  get hasSeenRun(): boolean {
    return this.#calls.size + this.#usages.length > 0;
  }

  get usage(): Usage | undefined {
    return sumUsage(this.#usages);
  }
}
