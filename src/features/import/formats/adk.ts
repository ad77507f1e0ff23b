import { isObject } from '../../../util/json.ts';
import { asFields, asList, asText, type Fields } from '../../../wire/fields.ts';
import { type Item, omitted } from '../../../wire/items.ts';
import { readMessages } from '../../../wire/message.ts';
import type { Logged } from '../logged.ts';

// Google's Agent Development Kit writes its files in snake case, and answers over HTTP in camel case.

/** The framework's own calls, by which it asks the client for a confirmation or a credential. */
const CLIENT_REQUEST = /^adk_request_/;

export function readAdkSession(entry: Fields): Logged[] | undefined {
  if (!Array.isArray(entry.events) || (entry.app_name ?? entry.appName) === undefined) return undefined;
  const events = entry.events.map(asFields);
  if (!events.every(({ author }) => typeof author === 'string')) return undefined;
  return [{ format: 'adk', id: asText(entry.id), items: events.flatMap(readEvent) }];
}

/** One event outside its session. */
export function readAdkEvent(entry: Fields): Item[] | undefined {
  const isEvent = typeof entry.author === 'string' && (entry.invocation_id ?? entry.invocationId) !== undefined;
  return isEvent ? readEvent(entry) : undefined;
}

function readEvent(event: Fields): Item[] {
  if (event.error_code ?? event.errorCode) return [omitted("ADK event with a model's error")];
  // A streamed answer is followed by an event with the whole of it.
  return event.partial ? [] : readParts(event.author === 'user' ? 'user' : 'model', asFields(event.content).parts);
}

function readParts(role: 'user' | 'model', parts: unknown): Item[] {
  const items = asList(parts).length > 0 ? (readMessages([{ role, parts }]) ?? []) : [];
  return items.filter((item) => !('name' in item && CLIENT_REQUEST.test(item.name ?? '')));
}

/** The cases of an eval set that hold a conversation. */
export function readAdkEvalSet(entry: Fields, skip: (reason: string) => void): Logged[] | undefined {
  const cases = entry.eval_cases ?? entry.evalCases;
  if (!Array.isArray(cases)) return undefined;
  return cases.map(asFields).flatMap(({ eval_id, evalId, conversation }) => {
    if (!Array.isArray(conversation)) skip('ADK eval case without a conversation. Use: sparring scenarios import');
    const items = asList(conversation).map(asFields).flatMap(readInvocation);
    return items.length > 0 ? { format: 'adk', id: asText(eval_id ?? evalId), items } : [];
  });
}

function readInvocation(invocation: Fields): Item[] {
  const steps = asFields(invocation.intermediate_data ?? invocation.intermediateData);
  const calls = [
    ...asList(steps.tool_uses ?? steps.toolUses).map((functionCall) => ({ functionCall })),
    ...asList(steps.tool_responses ?? steps.toolResponses).map((functionResponse) => ({ functionResponse })),
  ];
  const said = asList(steps.intermediate_responses ?? steps.intermediateResponses);
  return [
    ...readParts('user', asFields(invocation.user_content ?? invocation.userContent).parts),
    ...asList(steps.invocation_events ?? steps.invocationEvents)
      .filter(isObject)
      .flatMap(readEvent),
    ...readParts('model', calls),
    ...said.flatMap((authorAndParts) => readParts('model', asList(authorAndParts)[1])),
    ...readParts('model', asFields(invocation.final_response ?? invocation.finalResponse).parts),
  ];
}
