import type { Json } from '../util/json.ts';

/** `value` is what the agent gets back when the button is pressed, where that is not its text. */
export interface MessageButton {
  text: string;
  value?: string;
  url?: string;
}

/** One piece of a message that is more than plain text. */
export type Part =
  /** One of several messages in a row. */
  | { type: 'text'; text: string }
  | { type: 'buttons'; buttons: MessageButton[] }
  | { type: 'card'; title?: string; text?: string; url?: string; image?: string; buttons?: MessageButton[] }
  /** The agent chose to say nothing. */
  | { type: 'silence' }
  /** The user pressed this button. */
  | ({ type: 'press' } & MessageButton)
  /** Anything else that was sent, as it came. It is known to be `shown` only in a format that clients draw. */
  | { type: 'data'; data: Json; shown?: true };

/** A copy in which `change` has replaced each value that was sent. Types and field names stay as they are. */
export function mapParts(parts: readonly Part[], change: (value: Json) => Json): Part[] {
  const mapFields = (fields: object): object =>
    Object.fromEntries(
      Object.entries(fields).map(([name, value]) => {
        if (name === 'type' || name === 'shown' || value === undefined) return [name, value];
        return [name, name === 'buttons' ? value.map(mapFields) : change(value)];
      }),
    );
  return parts.map(mapFields) as Part[];
}

/** The form of a message, such as "2 messages, buttons: Yes | No". Its words are in the event's `text`. */
export function describeParts(parts: readonly Part[]): string {
  const messages = parts.filter(({ type }) => type === 'text').length;
  const others = parts.flatMap((part) => {
    if (part.type === 'buttons') return `buttons: ${part.buttons.map(({ text }) => text).join(' | ')}`;
    if (part.type === 'card') return part.title ? `card: ${part.title}` : 'card';
    return { text: [], silence: 'silent on purpose', press: 'pressed a button', data: 'data' }[part.type];
  });
  return [...(messages > 1 ? [`${messages} messages`] : []), ...others].join(', ');
}
