import { randomUUID } from 'node:crypto';
import { asFields, asList, asText, type Fields } from '../../wire/fields.ts';

// A2A 1.0 and 0.3 differ in their method names, and in how they spell roles, states and kinds.

export interface Interface {
  path: string;
  isLegacy: boolean;
  streams: boolean;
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
  const streams = asFields(card.capabilities).streaming === true;
  return { path: pathname + search, isLegacy: !current, streams, tenant: asText(tenant) };
}

export function sendRequest(
  { isLegacy, streams, tenant }: Interface,
  text: string,
  ids: Fields,
  metadata: Fields,
): Fields {
  const message = isLegacy
    ? { kind: 'message', role: 'user', parts: [{ kind: 'text', text }] }
    : { role: 'ROLE_USER', parts: [{ text }] };
  const configuration = isLegacy ? { blocking: true } : undefined;
  const params = { tenant, message: { ...message, messageId: randomUUID(), ...ids }, configuration, metadata };
  const [legacy, current] = streams ? ['message/stream', 'SendStreamingMessage'] : ['message/send', 'SendMessage'];
  return { jsonrpc: '2.0', id: randomUUID(), method: isLegacy ? legacy : current, params };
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
  /** What it said while it worked, which a client shows too. */
  progress: Fields[];
}

/** Reads one response, or the events of a stream. Undefined for what is neither a task nor a message. */
export function readTask(bodies: readonly unknown[]): Outcome | undefined {
  const events = bodies.map((body) => {
    const result = asFields(asFields(body).result);
    return asFields(result.task ?? result.message ?? result.statusUpdate ?? result.artifactUpdate ?? result);
  });
  const { contextId } = events.findLast((event) => event.contextId) ?? {};
  const latest = events.findLast(({ status }) => typeof asFields(status).state === 'string');
  const direct = events.filter(({ parts }) => Array.isArray(parts));
  if (!latest) return direct.length > 0 ? { state: 'completed', contextId, pieces: direct, progress: [] } : undefined;
  const { state, message = direct.at(-1) } = asFields(latest.status);
  const artifacts = artifactsIn(events);
  const said = events.flatMap(agentMessagesIn);
  const spoken = message ?? (artifacts.length === 0 ? said.at(-1) : undefined);
  return {
    state: direct.includes(events.at(-1) ?? {})
      ? 'completed'
      : String(state).replace('TASK_STATE_', '').toLowerCase().replace('_', '-'),
    taskId: latest.id ?? latest.taskId,
    contextId,
    pieces: [...artifacts, ...(spoken ? [asFields(spoken)] : [])],
    progress: said,
  };
}

function agentMessagesIn(event: Fields): Fields[] {
  const history = asList(event.history).map(asFields);
  const isUsers = ({ role }: Fields): boolean => /user/i.test(String(role));
  const own = Array.isArray(event.parts) ? event : asFields(event.status).message;
  return [...history.slice(history.findLastIndex(isUsers) + 1), ...(own ? [asFields(own)] : [])].filter(
    (one) => !isUsers(one),
  );
}

/** Each has only its id and parts, so that it looks the same in a stream and in a later turn's task. */
function artifactsIn(events: readonly Fields[]): Fields[] {
  const byId = new Map<unknown, { artifactId: unknown; parts: unknown[] }>();
  for (const { artifact, artifacts, append } of events) {
    for (const { artifactId, parts } of (artifact ? [artifact] : asList(artifacts)).map(asFields)) {
      const earlier = append ? byId.get(artifactId) : undefined;
      if (earlier) earlier.parts.push(...asList(parts));
      else byId.set(artifactId ?? byId.size, { artifactId, parts: [...asList(parts)] });
    }
  }
  return [...byId.values()];
}
