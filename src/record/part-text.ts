import { isObject, type Json } from '../util/json.ts';
import type { MessageButton, Part } from './parts.ts';

/** Fields that say how something is drawn, or that only a program reads. */
export const LAYOUT_KEY =
  /^(?:type|kind|\$schema|version|style|size|weight|wrap|spacing|separator|color|width|emoji|verbatim|content_?type|template_type|resize_keyboard|one_time_keyboard|id)$|_id$/i;
const PROSE_KEY = /^(?:text|title|subtitle|description|label|content|value|body|)$/;
/** Encoded bytes, such as those of an image. */
const BYTES = /^(?:data:\S*;base64,\S*|[\w+/=-]{200,})$/;

/** A button that the user can press. Its `name` tells it from the others of the answer. */
export interface Pressable {
  name: string;
  button: MessageButton;
}

/** What a person would read in these parts. */
export function partsText(parts: readonly Part[]): string {
  return parts.map(partText).filter(Boolean).join('\n\n');
}

export function partText(part: Part): string {
  switch (part.type) {
    case 'text':
    case 'press':
      return part.text;
    case 'buttons':
      return buttonsText(part.buttons);
    case 'card': {
      const { title, text, url, image, buttons = [] } = part;
      const picture = image && `(image: ${withoutBytes(image)})`;
      return [title, text, url, picture, buttonsText(buttons)].filter(Boolean).join('\n') || '(card)';
    }
    case 'data':
      return dataLines(part.data).join('\n') || '(attachment)';
    case 'silence':
      return '';
  }
}

export function buttonsText(buttons: readonly MessageButton[]): string {
  return buttons.map(({ text, url }) => (url ? `[${text}](${url})` : `[${text}]`)).join(' ');
}

function dataLines(data: Json, key = ''): string[] {
  if (Array.isArray(data)) return data.flatMap((item) => dataLines(item, key));
  if (isObject(data))
    return Object.entries(data).flatMap(([name, value]) => (isLayout(name, value) ? [] : dataLines(value, name)));
  if (data === null || data === '') return [];
  return [PROSE_KEY.test(key) ? withoutBytes(String(data)) : `${key}: ${withoutBytes(String(data))}`];
}

function isLayout(key: string, value: Json): boolean {
  return typeof value !== 'object' && LAYOUT_KEY.test(key);
}

export function withoutBytes(text: string): string {
  return BYTES.test(text) ? '…' : text;
}

/** Every value in the parts, also those that are not drawn, such as a button's payload. One to a line. */
export function sentValues(parts: readonly Part[]): string {
  const leaves = (value: unknown): string[] => {
    if (typeof value === 'object' && value !== null) return Object.values(value).flatMap(leaves);
    return value === undefined || value === null ? [] : [String(value)];
  };
  return parts
    .flatMap((part) => (part.type === 'text' ? [] : leaves(part.type === 'data' ? part.data : { ...part, type: null })))
    .join('\n');
}

/** A link sends the agent nothing. Where cards share a label, each button is named "TITLE: LABEL". */
export function listPressable(parts: readonly Part[] = []): Pressable[] {
  const all = parts.flatMap((part, index) => {
    const buttons = part.type === 'buttons' || part.type === 'card' ? (part.buttons ?? []) : [];
    const title = part.type === 'card' ? (part.title ?? part.text ?? `card ${index + 1}`) : undefined;
    return buttons.filter(({ url, value }) => !url || value !== undefined).map((button) => ({ button, title }));
  });
  const counts = new Map<string, number>();
  for (const { button } of all) counts.set(button.text, (counts.get(button.text) ?? 0) + 1);
  return all.map(({ button, title }) => ({
    button,
    name: title && counts.get(button.text) !== 1 ? `${title}: ${button.text}` : button.text,
  }));
}
