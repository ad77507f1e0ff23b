import { randomUUID } from 'node:crypto';
import { asFields, asList, asText, type Fields } from '../../wire/fields.ts';

// A2A 1.0 and 0.3 differ in their method names, and in how they spell roles, states and kinds.

export interface Interface {
  path: string;
  isLegacy: boolean;
  tenant?: string;
}

/** The card's JSON-RPC interface. Only its path is used, since a card names its public host, and may name any. */
export function findInterface(card: Fields, cardUrl: string): Interface | undefined {
  const legacy = { url: card.url, transport: card.preferredTransport ?? 'JSONRPC', protocolVersion: '0.3' };
  const offers = [...asList(card.supportedInterfaces), legacy, ...asList(card.additionalInterfaces)]
    .map(asFields)
    .filter(
      ({ url, protocolBinding, transport }) => asText(url) && /^JSONRPC$/i.test(String(protocolBinding ?? transport)),
    );
  const current = offers.find(({ protocolVersion }) => /^1/.test(String(protocolVersion)));
  const { url, tenant } = current ?? offers[0] ?? {};
  if (typeof url !== 'string' || !URL.canParse(url, cardUrl)) return undefined;
  const { pathname, search } = new URL(url, cardUrl);
  return { path: pathname + search, isLegacy: !current, tenant: asText(tenant) };
}

export function sendRequest({ isLegacy, tenant }: Interface, text: string, ids: Fields, metadata: Fields): Fields {
  const message = isLegacy
    ? { kind: 'message', role: 'user', parts: [{ kind: 'text', text }] }
    : { role: 'ROLE_USER', parts: [{ text }] };
  const configuration = isLegacy ? { blocking: true } : undefined;
  const params = { tenant, message: { ...message, messageId: randomUUID(), ...ids }, configuration, metadata };
  return { jsonrpc: '2.0', id: randomUUID(), method: isLegacy ? 'message/send' : 'SendMessage', params };
}

export function pollRequest({ isLegacy, tenant }: Interface, id: unknown): Fields {
  return { jsonrpc: '2.0', id: randomUUID(), method: isLegacy ? 'tasks/get' : 'GetTask', params: { tenant, id } };
}

export interface Outcome {
  /** As 0.3 spells it. A message that is no task's counts as `completed`. */
  state: string;
  taskId?: unknown;
  contextId?: unknown;
  /** Its artifacts and what it says, which may repeat those of the task's earlier turns. */
  pieces: Fields[];
}

/** Undefined for what is neither a task nor a message. */
export function readOutcome(body: unknown): Outcome | undefined {
  const result = asFields(asFields(body).result);
  const found = asFields(result.task ?? result.message ?? result);
  const { id, contextId, status, artifacts, history, parts } = found;
  if (Array.isArray(parts)) return { state: 'completed', contextId, pieces: [found] };
  const { state, message } = asFields(status);
  if (typeof state !== 'string') return undefined;
  const messages = asList(history).map(asFields);
  const last = messages.slice(messages.findLastIndex(({ role }) => /user/i.test(String(role))) + 1).at(-1);
  const spoken = message ?? (asList(artifacts).length === 0 ? last : undefined);
  return {
    state: state.replace('TASK_STATE_', '').toLowerCase().replace('_', '-'),
    taskId: id,
    contextId,
    pieces: [...asList(artifacts), ...(spoken ? [spoken] : [])].map(asFields),
  };
}
