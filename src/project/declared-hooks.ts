import { existsSync } from 'node:fs';
import { extname, resolve } from 'node:path';
import * as v from 'valibot';
import { requestEntries, requestProblems } from '../agent/http/config.ts';
import { namesIn } from '../agent/placeholders.ts';
import { CODE_EXTENSIONS } from '../agent/process/sources.ts';
import { optional, text } from '../config/fields.ts';
import { withoutKeys } from '../redact/secrets.ts';
import type { ScenarioProblem } from '../scenario/problems.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { HookEnvironment, Hooks } from '../tools/tool.ts';
import { InputError, type Problem } from '../util/errors.ts';
import { isObject } from '../util/json.ts';

const hookSchema = v.strictObject({
  url: optional(text, 'A request to make. It may hold placeholders such as {conversation_id}.'),
  ...requestEntries,
  method: optional(
    v.picklist(['GET', 'POST', 'PUT', 'PATCH', 'DELETE']),
    'The default is GET for observe, and else POST.',
  ),
  command: optional(text, 'A command to run. It gets the conversation as JSON on its stdin.'),
});

export const declaredHooksSchema = v.strictObject({
  setup: optional(hookSchema, 'Seeds a backend. It may answer with { context, facts }.'),
  observe: optional(hookSchema, 'Answers with the state of the backend, as a JSON object.'),
  teardown: optional(hookSchema, 'Cleans up, however the conversation ended.'),
});

export type DeclaredHook = v.InferOutput<typeof hookSchema>;
type DeclaredHooks = v.InferOutput<typeof declaredHooksSchema>;

const PLACEHOLDERS = ['conversation_id', 'scenario', 'replicate', 'now', 'context'];

/** Hooks that the project file gives as requests or commands. */
export function readDeclaredHooks(declared: DeclaredHooks, root: string): Hooks {
  const entries = Object.entries(declared);
  const problems = entries.flatMap(([name, hook]) => hookProblems(hook, name));
  if (problems.length > 0) throw new InputError(problems);
  const toFunction = (name: string, hook: DeclaredHook) => async (conversation: HookEnvironment) =>
    (await import('./run-hook.ts')).runHook(name, hook, conversation, root);
  return Object.fromEntries(entries.map(([name, hook]) => [name, toFunction(name, hook)]));
}

function hookProblems({ command, url, ...request }: DeclaredHook, field: string): Problem[] {
  if (url !== undefined && command === undefined) return requestProblems({ url, ...request }, field, PLACEHOLDERS);
  if (command === undefined || url !== undefined || Object.keys(request).length > 0) {
    return [{ field, message: 'Give a url, with any method, headers and body, or else a command.' }];
  }
  const unsafe = namesIn(command).find((name) => /^(?:scenario|now|context)\b/.test(name));
  const message = `{${unsafe}} cannot stand in a command, where a shell would read it. Take it from the JSON on stdin.`;
  return unsafe ? [{ field: `${field}.command`, message }] : [];
}

/** What identifies the hooks: their settings, less the server that they happen to reach, and the scripts that they name. */
export function identifyHooks(declared: DeclaredHooks, root: string): { settings: unknown; files: string[] } {
  const hooks = Object.entries(declared).map(([name, hook]) => ({
    name,
    ...hook,
    url: hook.url?.replace(/^\w+:\/\/[^/]+/, ''),
  }));
  const words = hooks.flatMap(({ command = '' }) => command.split(/[\s"'<>|;&=]+/));
  const scripts = words.filter((word) => [...CODE_EXTENSIONS, 'sql'].includes(extname(word).slice(1)));
  return { settings: withoutKeys(hooks), files: scripts.map((word) => resolve(root, word)).filter(existsSync) };
}

/** A later visit has another id than the one that hooks are given, so such a hook would not see what happens in it. */
export function visitHookProblems({ visits }: Scenario, hooks: unknown): ScenarioProblem[] {
  if (!visits?.length || !isObject(hooks) || hooks.setup) return [];
  if (!JSON.stringify(hooks.observe ?? '').includes('{conversation_id}')) return [];
  const message =
    'The observe hook reads by {conversation_id}, but each visit is a new conversation. Have it read by the customer, such as {context.customer_id}.';
  return [{ path: ['visits'], message }];
}
