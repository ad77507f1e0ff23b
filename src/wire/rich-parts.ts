import { LAYOUT_KEY } from '../record/part-text.ts';
import type { MessageButton, Part } from '../record/parts.ts';
import { isObject, type Json, toBoundedJson } from '../util/json.ts';
import { asFields, type Fields } from './fields.ts';
import { isSpoken, sinceUser, TEXT_KEYS } from './shapes.ts';

// Reads what an answer holds besides text. What is neither a button nor a card is kept as data.

const BUTTON_KEYS = ['buttons', 'quick_replies', 'quickReplies', 'suggestedActions', 'suggestions'];
/** These hold buttons only where they list plain texts, or objects with a label. */
const OPTION_KEYS = ['choices', 'options'];
const CARD_KEYS = ['card', 'cards', 'carousel', 'elements'];
const DATA_KEYS = 'attachment attachments image images custom blocks richContent reply_markup inlineData'.split(' ');
/** Slack and Dialogflow draw what is under these. */
const SHOWN_KEYS = ['blocks', 'richContent'];
const RICH_KEYS = new Set([...BUTTON_KEYS, ...CARD_KEYS, ...DATA_KEYS]);
export const CONTAINERS = new Set([...TEXT_KEYS, 'parts', 'candidates', 'payload']);
const RICH_TYPE = /^(?:buttons?|cards?|carousel|image|file|option|quick_?repl(?:y|ies)|interactive)$/i;

/** Within a card or data, these lists hold buttons too. */
const BUTTON_LISTS = [...BUTTON_KEYS, 'actions', 'options', 'inline_keyboard', 'keyboard'];
const BUTTON_TYPE = /^(?:button|quick_?reply|Action\.\w+)$/i;
const LABEL_KEYS = ['title', 'label', 'text'];
const VALUE_KEYS = ['payload', 'value', 'callback_data', 'postback', 'data'];
const URL_KEYS = ['url', 'link', 'href'];
const DRAWN_CARD = 'application/vnd.microsoft.card.';
const BOT_FRAMEWORK_CARD = /^application\/vnd\.microsoft\.card\.(?:hero|thumbnail)$/;

export function isRichMessage(value: unknown): boolean {
  const { type } = asFields(value);
  return typeof type === 'string' && RICH_TYPE.test(type);
}

export function isRichField(key: string, value: unknown): boolean {
  return RICH_KEYS.has(key) || (OPTION_KEYS.includes(key) && isOptionList(value));
}

/** The buttons, cards and attachments of a message or a list of messages. Those in `seen` were read already. */
export function richPartsIn(value: unknown, seen = new Set<unknown>()): Part[] {
  if (Array.isArray(value)) return sinceUser(value).flatMap((message) => richPartsIn(message, seen));
  if (!isObject(value) || !isSpoken(value) || seen.has(value)) return [];
  seen.add(value);
  const parts: Part[] = [];
  if (isRichMessage(value)) {
    markAsSeen(value, seen);
    const { recipient_id: _recipient, role: _role, ...message } = value;
    return readItem(bounded(message));
  }
  for (const key in value) {
    const inner = value[key];
    if (!inner) continue;
    if (RICH_KEYS.has(key) && Object.keys(inner).length > 0) {
      markAsSeen(inner, seen);
      parts.push(...readField(key, bounded(inner)));
    } else if (OPTION_KEYS.includes(key) && isOptionList(inner)) {
      markAsSeen(inner, seen);
      parts.push(...readData({ buttons: bounded(inner) }));
    } else if (typeof inner === 'object' && CONTAINERS.has(key)) parts.push(...richPartsIn(inner, seen));
  }
  return parts;
}

function isOptionList(value: unknown): boolean {
  const hasLabel = (item: unknown): boolean => typeof (isObject(item) ? (item.label ?? item.title) : item) === 'string';
  return Array.isArray(value) && value.length > 0 && value.every(hasLabel);
}

function bounded(value: unknown): Json {
  return toBoundedJson(value, "The answer's buttons, cards or attachments");
}

function markAsSeen(value: unknown, seen: Set<unknown>): void {
  if (typeof value !== 'object' || value === null) return;
  seen.add(value);
  for (const inner of Object.values(value)) if (!seen.has(inner)) markAsSeen(inner, seen);
}

function readField(key: string, value: Json): Part[] {
  if (BUTTON_KEYS.includes(key)) return readData({ buttons: isObject(value) && value.actions ? value.actions : value });
  const items = Array.isArray(value) ? value : [value];
  if (CARD_KEYS.includes(key)) return items.flatMap(readCard);
  if (key === 'image' && typeof value === 'string') return [{ type: 'card', image: value }];
  return key.startsWith('attachment') ? items.flatMap(readItem) : readData(value, SHOWN_KEYS.includes(key));
}

/** A message or an attachment that says what it is. */
function readItem(item: Json): Part[] {
  const { type, contentType, content, cards } = asFields(item);
  if (BOT_FRAMEWORK_CARD.test(String(contentType)) && isObject(content)) return readCard(content as Json);
  if (Array.isArray(cards) && isObject(item)) {
    const { cards: _cards, ...rest } = item;
    return [...(hasContent(rest) ? readData(rest) : []), ...cards.flatMap(readCard)];
  }
  return type === 'card' ? readCard(item) : readData(item, String(contentType).startsWith(DRAWN_CARD));
}

function readCard(given: Json): Part[] {
  if (!isObject(given)) return readData(given);
  const buttons: MessageButton[] = [];
  const rest = { ...asFields(withoutButtons(given, buttons)) };
  const take = (...keys: string[]): string | undefined => {
    const found = keys.filter((key) => typeof rest[key] === 'string');
    const texts = found.map((key) => rest[key]);
    for (const key of found) delete rest[key];
    return texts.filter(Boolean).join('\n') || undefined;
  };
  const card: Part = {
    type: 'card',
    title: take('title'),
    text: take('subtitle', 'text', 'description'),
    url: take('url'),
    image: take('image', 'image_url', 'imageUrl'),
    buttons: buttons.length > 0 ? buttons : undefined,
  };
  return hasContent(rest) ? [card, { type: 'data', data: rest as Json }] : [card];
}

function readData(given: Json, isShown = false): Part[] {
  const buttons: MessageButton[] = [];
  const rest = withoutButtons(given, buttons);
  const data: Part[] =
    hasContent(rest) || buttons.length === 0
      ? [{ type: 'data', data: rest ?? null, ...(isShown && { shown: true }) }]
      : [];
  return buttons.length > 0 ? [...data, { type: 'buttons', buttons }] : data;
}

/** Moves each button to `buttons`. What a button holds besides its label, value and link stays behind. */
function withoutButtons(value: Json, buttons: MessageButton[], isButton = false): Json | undefined {
  if (Array.isArray(value)) return value.flatMap((item) => withoutButtons(item, buttons, isButton) ?? []);
  if (!isObject(value)) {
    if (!isButton || value === null || value === '') return value;
    buttons.push({ text: String(value) });
    return undefined;
  }
  const read = isButton || BUTTON_TYPE.test(String(value.type)) ? readButton(value) : undefined;
  if (read) buttons.push(read.button);
  const entries = Object.entries(value).flatMap(([key, inner]) => {
    const isList = BUTTON_LISTS.includes(key) && Array.isArray(inner);
    const rest = read?.keys.includes(key) ? undefined : withoutButtons(inner, buttons, isList);
    return rest === undefined ? [] : [[key, rest]];
  });
  return Object.fromEntries(entries);
}

function readButton(fields: Fields): { button: MessageButton; keys: unknown[] } | undefined {
  // Slack's label is an object with a text of its own.
  const labelAt = (key: string): unknown => (isObject(fields[key]) ? asFields(fields[key]).text : fields[key]);
  const labelKey = LABEL_KEYS.find((key) => typeof labelAt(key) === 'string' && String(labelAt(key)).trim() !== '');
  if (!labelKey) return undefined;
  const valueKey = VALUE_KEYS.find((key) => (fields[key] ?? '') !== '');
  // The Bot Framework has a link's address as its value.
  const urlKey = fields.type === 'openUrl' ? valueKey : URL_KEYS.find((key) => typeof fields[key] === 'string');
  const value = valueKey && valueKey !== urlKey ? fields[valueKey] : undefined;
  const button = {
    text: String(labelAt(labelKey)).trim(),
    value: value === undefined || typeof value === 'string' ? value : JSON.stringify(value),
    url: urlKey && String(fields[urlKey]),
  };
  return { button, keys: [labelKey, valueKey, urlKey] };
}

function hasContent(value: unknown, key = ''): boolean {
  if (typeof value === 'object' && value !== null)
    return Object.entries(value).some(([name, inner]) => hasContent(inner, name));
  // An id is not drawn, but it was sent, so it is kept.
  return value !== undefined && value !== null && value !== '' && (!LAYOUT_KEY.test(key) || /id$/i.test(key));
}
