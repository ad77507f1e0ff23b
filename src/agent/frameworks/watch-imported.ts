import { identifyCode } from '../../source/code.ts';
import { InputError, messageOf } from '../../util/errors.ts';
import type { AdapterHost } from '../adapter.ts';
import { CallWatcher } from './call-watcher.ts';

type Watch = (file: string) => unknown;

const NOT_FOUND = ['MODULE_NOT_FOUND', 'ERR_MODULE_NOT_FOUND'];

const WATCHERS: [packages: RegExp, load: () => Promise<{ watch: Watch }>][] = [
  [/^@openai\/agents$/, () => import('./openai-agents-watcher.ts')],
  [/^(?:langchain|@langchain\/(?:core|langgraph))$/, () => import('./langgraph-watcher.ts')],
  [/^@mastra\/core$/, () => import('./mastra-watcher.ts')],
  [/^ai$/, () => import('./ai-sdk-watcher.ts')],
];

/**
 * Has each framework that the module's code imports tell the current watcher of its calls, since any function or tool
 * may run an agent of any of them. False if there is none.
 */
export async function watchImported(file: string, onWarning: (message: string) => void): Promise<boolean> {
  const imported = [...identifyCode([file]).packages.keys()];
  const installing = WATCHERS.flatMap(([packages, load]) => {
    const name = imported.find((one) => packages.test(one));
    if (!name) return [];
    return load()
      .then(({ watch }) => watch(file))
      .catch((cause: unknown) => {
        const problem = `The tool calls that ${name} makes cannot be watched: ${messageOf(cause).split('\n', 1)[0]}`;
        if (!NOT_FOUND.includes(Object(cause).code))
          throw new InputError(`${problem}\nUpdate ${name}, or reach the agent by command or http.`, { cause });
        // Only another folder of a monorepo may have the package. Results are then read without it.
        onWarning(`${problem}\nInstall it beside the agent's module, or put its tools through wrapTools.`);
      });
  });
  await Promise.all(installing);
  return installing.length > 0;
}

/** For a turn that the user's own code holds. */
export function watchTurn(host: AdapterHost): void {
  const watcher = CallWatcher.open();
  host.setPartialAnswer(() => ({ text: '', toolCalls: watcher.calls }));
}
