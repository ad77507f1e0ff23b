import { isObject } from '../../util/json.ts';
import { asFields, type Fields } from '../../wire/fields.ts';
import type { Framework } from './framework.ts';

// By shape, so that no framework is imported, and any copy of one fits.

interface Detector {
  isAgent(value: Fields): boolean;
  /** Reads no getter that starts work. */
  isResult?(value: Fields): boolean;
  load(): Promise<Framework>;
}

const DETECTORS: Detector[] = [
  {
    isAgent: (value) => 'handoffs' in value && typeof value.asTool === 'function',
    isResult: (value) => 'newItems' in value && 'interruptions' in value,
    load: () => import('./openai-agents.ts'),
  },
  {
    isAgent: (value) => value.lg_is_pregel === true || asFields(value.graph).lg_is_pregel === true,
    isResult: (value) =>
      !('text' in value) &&
      'messages' in value &&
      Array.isArray(value.messages) &&
      value.messages.some((one) => one?.lc_namespace),
    load: () => import('./langgraph.ts'),
  },
  {
    isAgent: (value) => value.component === 'AGENT' && typeof value.generate === 'function',
    isResult: (value) => 'getFullOutput' in value || ('tripwire' in value && 'steps' in value),
    load: () => import('./mastra.ts'),
  },
  { isAgent: (value) => value.version === 'agent-v1', load: () => import('./ai-sdk.ts') },
];

export function frameworkOfAgent(value: unknown): Detector | undefined {
  return isObject(value) ? DETECTORS.find(({ isAgent }) => isAgent(value)) : undefined;
}

export function frameworkOfResult(value: unknown): Detector | undefined {
  return isObject(value) ? DETECTORS.find(({ isResult }) => isResult?.(value)) : undefined;
}
