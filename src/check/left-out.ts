import type { AgentEvent, RecordEvent } from '../record/record.ts';
import { listFields } from './fields.ts';

/**
 * Why a ban cannot pass an answer: what was sent beside it holds a banned value, and users may or may not see that.
 * `findBanned` gives the setting whose value a text holds.
 */
export function doubtAboutLeftOut(
  answer: AgentEvent,
  events: readonly RecordEvent[],
  findBanned: (text: string) => string | undefined,
): string | undefined {
  if (!answer.left_out) return undefined;
  // Some agents send the thread back.
  const isEcho = (text: string): boolean =>
    events.some((one) => 'text' in one && one.text === text && one.visit === answer.visit && one.turn <= answer.turn);
  for (const [key, values] of Object.entries(answer.left_out)) {
    const texts = listFields(values).map(({ value }) => String(value));
    // A stream may send a field in pieces.
    const pieces = values.length > 1 && values.every((value) => typeof value === 'string') ? [values.join('')] : [];
    const holdsBanned = [texts, pieces].some((some) => findBanned(some.join('\n')));
    const banned = holdsBanned && findBanned([...texts.filter((text) => !isEcho(text)), ...pieces].join('\n'));
    const place = `under ${JSON.stringify(key)} at turn ${answer.turn}`;
    const sent = banned
      ? `the agent sent ${banned} ${place}`
      : values.includes(null) && `what the agent sent ${place} is too large to check, or is not JSON`;
    if (sent)
      return `${sent}, and nothing says whether users see that. If they do, send it as text, "buttons" or "cards". If not, leave it out of the answer, or set text_only: true for an agent on the network`;
  }
  return undefined;
}
