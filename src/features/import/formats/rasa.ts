import { partsText } from '../../../record/part-text.ts';
import { asFields, asText, type Fields } from '../../../wire/fields.ts';
import { call, type Item, omitted, said } from '../../../wire/items.ts';
import { richPartsIn } from '../../../wire/rich-parts.ts';
import type { Logged } from '../logged.ts';

/** Responses, forms and Rasa's own actions, which steer the dialogue and reach no backend. */
const NOT_A_TOOL =
  /^(?:utter_|validate_|action_(?:ask|default|trigger|validate)_|action_(?:listen|restart|session_start|deactivate_loop|revert_fallback_events|two_stage_fallback|unlikely_intent|back|extract_slots|run_slot_rejections|cancel_flow|clarify_flows|correct_flow_slot|clean_stack|reset_routing|send_text|repeat_bot_messages|hangup)$)|_form$/;

/** A tracker, which gives a conversation for each of its sessions. */
export function readRasaTracker(entry: Fields): Logged[] | undefined {
  const id = asText(entry.sender_id);
  if (id === undefined || !Array.isArray(entry.events)) return undefined;
  const events = entry.events.map(asFields);
  if (!events.every(({ event }) => typeof event === 'string')) return undefined;
  const forms = new Set(
    events.flatMap(({ event, name }) => (event === 'active_loop' || event === 'form' ? [name] : [])),
  );
  const sessions: Item[][] = [[]];
  for (const event of events) {
    if (event.event === 'session_started' && sessions.at(-1)?.length) sessions.push([]);
    if (event.event !== 'action' || !forms.has(event.name)) sessions.at(-1)?.push(...readEvent(event));
  }
  return sessions
    .filter((items, index) => index === 0 || items.length > 0)
    .map((items) => ({ format: 'rasa', id, items }));
}

/** One event as an event broker publishes it. */
export function readRasaEvent(entry: Fields): Item[] | undefined {
  return typeof entry.event === 'string' && asText(entry.sender_id) && typeof entry.timestamp === 'number'
    ? readEvent(entry)
    : undefined;
}

function readEvent({ event, text, name, data, metadata }: Fields): Item[] {
  if (event === 'action')
    return asText(name) && !NOT_A_TOOL.test(String(name)) ? [call(undefined, name, {}, { hasRun: true })] : [];
  if (event === 'user') {
    const isTrigger = asFields(metadata).is_external || text === '/session_start';
    return isTrigger ? [omitted('intent that a program triggered')] : said('user', text);
  }
  if (event !== 'bot') return [];
  const rich = richPartsIn(data);
  if (rich.length === 0) return said('agent', text);
  const words = said('agent', text).length > 0 ? [{ type: 'text', text: String(text) } as const] : [];
  const parts = [...words, ...rich];
  return [{ kind: 'agent', text: partsText(parts), parts }];
}
