import type { HttpConfig } from '../../agent/http/config.ts';
import { send } from '../../net/http.ts';
import { InputError } from '../../util/errors.ts';
import { jsonIn } from '../../util/exact-json.ts';
import { asFields, asList, type Fields } from '../../wire/fields.ts';

/** What a field of a request takes, by its name. */
const FIELDS: [RegExp, string][] = [
  [/^(?:user_?)?(?:message|text|query|prompt|input|question|content|utterance)$/i, '{message}'],
  [/^(?:messages|history)$/i, '{messages}'],
  [/^(?:chat_?)?(?:conversation|session|thread)(?:_?(?:id|key))?$|^chat_?id$/i, '{conversation_id}'],
  [/^context$/, '{context}'],
  [/^now$/, '{now}'],
];

/** The route that takes a user's message, from the OpenAPI document that FastAPI serves. Undefined without one. */
export async function findRoute(origin: string, signal?: AbortSignal): Promise<HttpConfig | undefined> {
  const document = await fetchDocument(origin, signal);
  if (!document.paths) return undefined;
  const posts = Object.entries(asFields(document.paths)).filter(([, item]) => asFields(item).post);
  const routes = posts.flatMap(
    ([path, item]) => readRoute(origin, path, asFields(asFields(item).post), document) ?? [],
  );
  const chats = routes.filter(({ url }) => /\/chat\/?$/.test(url));
  const [route, other] = chats.length === 1 ? chats : routes;
  if (route && !other) return route;
  const paths = posts.map(([path]) => path).join(', ') || 'none';
  throw new InputError(
    `It is not clear which route takes the user's message, so nothing was written. Name it with --start and --http. The server's POST routes: ${paths}.`,
  );
}

/** The body that the same document describes for a route that the user has named. */
export async function findBody(url: string, signal?: AbortSignal): Promise<HttpConfig['body']> {
  const { origin, pathname } = new URL(url);
  const document = await fetchDocument(origin, signal);
  return readRoute(origin, pathname, asFields(asFields(asFields(document.paths)[pathname]).post), document)?.body;
}

async function fetchDocument(origin: string, signal?: AbortSignal): Promise<Fields> {
  const { text } = await send({ url: new URL('/openapi.json', origin), method: 'GET' }, { timeoutMs: 10_000, signal });
  return asFields(jsonIn(text));
}

function readRoute(origin: string, path: string, operation: Fields, document: Fields): HttpConfig | undefined {
  const placeholderFor = (name: string): string | undefined => FIELDS.find(([pattern]) => pattern.test(name))?.[1];
  const url = origin + path.replace(/\{(\w+)\}/g, (written, name: string) => placeholderFor(name) ?? written);
  const given = asFields(asFields(asFields(asFields(operation.requestBody).content)['application/json']).schema);
  const named = String(given.$ref).split('/').at(-1) ?? '';
  const { properties, required } = asFields(asFields(asFields(document.components).schemas)[named] ?? given);
  if (named === 'RunAgentInput') return { url, format: 'ag_ui', tool_calls: true };
  // A handler that reads its request by hand describes nothing.
  if (!properties) return /chat|message|ask|agent/.test(path) ? { url } : undefined;
  const isRequired = (name: string): boolean => asList(required).includes(name);
  const body = Object.fromEntries(
    Object.keys(asFields(properties)).map((name) => [
      name,
      placeholderFor(name) ?? (isRequired(name) ? 'test' : undefined),
    ]),
  );
  // An app with no id for a conversation keeps its history by user, so each conversation needs a user of its own.
  const user = Object.keys(body).find((name) => /^(?:user|customer|sender|client)(?:_?(?:id|name))?$/i.test(name));
  if (user && !`${url} ${Object.values(body)}`.includes('{conversation_id}')) body[user] = '{conversation_id}';
  const sent = Object.values(body);
  // Beside a message, a history is what came before it, and there is no placeholder for that.
  if (sent.includes('{message}'))
    for (const name in body) if (body[name] === '{messages}' && !isRequired(name)) delete body[name];
  return sent.includes('{message}') || sent.includes('{messages}') ? { url, body } : undefined;
}
