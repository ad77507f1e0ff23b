import type { AdapterContext, AdapterHost, SessionStart } from './adapter.ts';

/** What an agent in another process is told with each turn, besides the messages. */
export function turnFields(
  start: SessionStart,
  host: AdapterHost,
  { sendsTrace }: Pick<AdapterContext, 'sendsTrace'>,
): Record<string, unknown> {
  const { conversationId: conversation_id, context, options, now } = start;
  const traceparent = sendsTrace ? traceparentOf(start, host) : undefined;
  return { conversation_id, context, options, now, mcp_url: host.mcpUrl, traceparent };
}

/** A conversation is one trace. */
export function traceIdOf({ conversationId }: SessionStart): string {
  return conversationId.replaceAll('-', '');
}

/** The span that stands for the turn under way. */
export function turnSpanId(host: AdapterHost): string {
  return (host.messages().length + 1).toString(16).padStart(16, '0');
}

export function traceparentOf(start: SessionStart, host: AdapterHost): string {
  return `00-${traceIdOf(start)}-${turnSpanId(host)}-01`;
}
