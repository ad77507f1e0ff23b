import { headerProblem } from '../../model/config.ts';
import type { Problem } from '../../util/errors.ts';
import { suggest } from '../../util/suggest.ts';
import { type HttpConfig, placeholdersOf, type RequestConfig, turnRequestOf } from './config.ts';
import { isKnownName, namesIn, PLACEHOLDER_NAMES } from './template.ts';

/** What is wrong with the settings, as far as can be told without a request. `open.url` must be a whole address. */
export function httpProblems(config: HttpConfig, hasTools: boolean): Problem[] {
  const turn = turnRequestOf(config);
  const sent = placeholdersOf(config);
  const sendsMcp = sent.includes('mcp_url');
  const messages = {
    'http.body':
      !namesIn(turn).some((name) => name === 'message' || name === 'messages') &&
      "The user's words would never be sent. Put {message} or {messages} in the request.",
    'http.model': config.model && config.body !== undefined && 'With a body of your own, put the model in the body.',
    'http.open':
      !config.open && sent.some((name) => /^open\b/.test(name)) && 'The request uses {open}, so it needs this.',
    'http.mcp': config.mcp && !sendsMcp && 'Put {mcp_url} in the body or in a header, where the agent reads it.',
    http: sendsMcp && !hasTools && 'There are no tools to offer over MCP. Name their module in `tools`.',
  };
  return [
    ...requestProblems(turn, 'http'),
    ...(config.open ? requestProblems(config.open, 'http.open') : []),
    ...Object.entries(messages).flatMap(([field, message]) => (message ? [{ field, message }] : [])),
  ];
}

function requestProblems(request: RequestConfig, at: string): Problem[] {
  const messages = { url: addressProblem(request.url), headers: headerProblem(request) };
  const unknown = (['url', 'headers', 'body'] as const).flatMap((key) =>
    namesIn(request[key])
      .filter((name) => !isKnownName(name))
      .map((name) => [key, `{${name}} is not a placeholder. ${suggest(name, PLACEHOLDER_NAMES)}`]),
  );
  return [...Object.entries(messages), ...unknown].flatMap(([key, message]) =>
    message ? [{ field: `${at}.${key}`, message }] : [],
  );
}

export function addressProblem(url: string): string | undefined {
  const [origin] = /^https?:\/\/[^/?#]+/i.exec(url) ?? [];
  if (origin && namesIn(origin).length > 0) return 'A placeholder may stand in the path or the query, not in the host.';
  return origin && URL.canParse(url) ? undefined : 'Must be an address such as http://localhost:8000/chat.';
}
