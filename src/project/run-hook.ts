import { compileRequest } from '../agent/http/request.ts';
import { fillText, placeholderValue } from '../agent/placeholders.ts';
import { Child } from '../agent/process/child.ts';
import { quoteServer } from '../model/explain.ts';
import { HttpError, send } from '../net/http.ts';
import { InfrastructureError } from '../tools/infrastructure.ts';
import type { HookEnvironment } from '../tools/tool.ts';
import { untilAborted } from '../util/async.ts';
import { jsonIn } from '../util/exact-json.ts';
import { isObject, type Json } from '../util/json.ts';
import type { DeclaredHook } from './declared-hooks.ts';

/** Only these never hold a character that means something to a shell. */
const COMMAND_PLACEHOLDER = /\{\{ ?(?:conversation_id|replicate) ?\}\}|\{(?:conversation_id|replicate)\}/g;
/** The hook's own clock ends it, through the signal. */
const NO_DEADLINE_MS = 2 ** 31 - 1;

interface Conversation {
  conversation_id: string;
  scenario: string;
  replicate: number;
  now: string;
  context: HookEnvironment['context'];
}

/** Makes a declared hook's request or runs its command, and gives the JSON that comes back. */
export async function runHook(
  name: string,
  hook: DeclaredHook,
  environment: HookEnvironment,
  root: string,
): Promise<Json | undefined> {
  const { conversationId, id, replicate, now, context, signal } = environment;
  const conversation = { conversation_id: conversationId, scenario: id, replicate, now: now.toISOString(), context };
  const { url, command = '', method = name === 'observe' ? 'GET' : 'POST' } = hook;
  const text = url
    ? await request({ ...hook, url, method }, conversation, signal)
    : await run(command, conversation, root, signal);
  // A script may log before it prints its result.
  const result = jsonIn(text.trim()) ?? (url ? undefined : jsonIn(text.slice(text.lastIndexOf('\n{') + 1).trim()));
  if (name !== 'observe' || isObject(result)) return result;
  throw new Error(`it has to give a JSON object, but gave: ${quoteServer(text, []) || 'nothing'}`);
}

async function request(
  hook: DeclaredHook & { url: string },
  conversation: Conversation,
  signal: AbortSignal,
): Promise<string> {
  const isBuilt = hook.body === undefined && hook.method !== 'GET';
  const lookUp = (name: string): unknown =>
    name === 'request'
      ? conversation
      : (conversation[name as keyof Conversation] ?? placeholderValue(conversation, name));
  const built = compileRequest({ ...hook, isBuilt }, 'hooks')(lookUp);
  const address = built.url.origin + built.url.pathname;
  const { status, text } = await send(built, { timeoutMs: NO_DEADLINE_MS, signal }).catch((error: unknown) => {
    throw error instanceof HttpError
      ? new InfrastructureError(`The hook at ${address} gave no answer (${error.message}).`)
      : error;
  });
  if (status >= 300)
    throw new Error(`${address} answered with status ${status}. It sent: ${quoteServer(text, []) || 'no body'}`);
  return text;
}

async function run(template: string, conversation: Conversation, cwd: string, signal: AbortSignal): Promise<string> {
  const command = template.replace(COMMAND_PLACEHOLDER, (placeholder) =>
    fillText(placeholder, (name) => conversation[name as keyof Conversation]),
  );
  const lines: string[] = [];
  const child = new Child(command, { cwd, takeLine: (line) => void lines.push(line) });
  try {
    child.writeLine(JSON.stringify(conversation));
    child.endInput();
    const { code, description } = await untilAborted(signal, () => child.exited);
    if (code !== 0) throw new Error(`${template} ${description}. ${child.lastOutput()}`);
    return lines.join('\n');
  } finally {
    await child.stop();
  }
}
