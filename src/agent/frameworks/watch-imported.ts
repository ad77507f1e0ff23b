import { identifyCode } from '../../source/code.ts';
import type { AdapterHost } from '../adapter.ts';
import { CallWatcher } from './call-watcher.ts';

type Watch = (file: string) => unknown;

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
export async function watchImported(file: string): Promise<boolean> {
  const imported = [...identifyCode([file]).packages.keys()];
  const used = WATCHERS.filter(([packages]) => imported.some((name) => packages.test(name)));
  // Only another folder of a monorepo may have the package. Results are then read without it.
  await Promise.allSettled(used.map(async ([, load]) => (await load()).watch(file)));
  return used.length > 0;
}

/** For a turn that the user's own code holds. A project's own tools show its calls already, under their own names. */
export function watchTurn(host: AdapterHost, hasTools: boolean): void {
  const watcher = Object.assign(CallWatcher.open(), { addsToText: !hasTools });
  host.setPartialAnswer(() => ({ text: '', toolCalls: watcher.calls }));
}
