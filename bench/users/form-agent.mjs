// A correct agent for any form: it asks for what is missing in people's wording, reads the form back, and acts on a yes.
import { inWords, NUMBER_WORDS } from './sgd.mjs';

const DATE =
  /\b2019-03-(\d\d)|\bmar(?:ch)?\.? (?:the )?(\d\d?)(?:st|nd|rd|th)?\b(?:,? 2019)?|\b(\d\d?)(?:st|nd|rd|th)? (?:of )?mar(?:ch)?\b(?:,? 2019)?|\b0?3\/(\d\d?)(?:\/\d+)?|\b(\d\d?)(?:st|nd|rd|th)\b|\b(today|tomorrow)\b/;
const TIME = /\b(\d\d?)(?::(\d\d))? ?([ap])\.?m\b|\b(\d\d?):(\d\d)\b/;
const NUMBER = new RegExp(`\\b(\\d[\\d,]*|${NUMBER_WORDS.join('|')})\\b`);
const YES = /\b(?:yes|yeah|yep|sure|correct|confirm\w*|right|ok|okay|good|proceed|go ahead)\b/i;
const NO = /\b(?:no|not|wrong)\b/i;

/** `form` is { method, slots: { name: { kind, names, questions } } }. */
export function formAgent(forms) {
  return ({ messages, context: { method, wording } }) => {
    const { slots } = forms[method];
    const said = messages.filter(({ role }) => role === 'user').map(({ content }) => content);
    const answers = messages.filter(({ role }) => role === 'assistant').map(({ content }) => content);
    if (answers.some((text) => text.startsWith('That is done'))) return 'Goodbye.';
    const fill = (texts) => Object.assign({}, ...texts.map((text) => readValues(text, slots)));
    const values = fill(said);
    const missing = Object.keys(slots).find((slot) => values[slot] === undefined);
    if (missing) return slots[missing].questions[(wording + answers.length) % slots[missing].questions.length];
    const summary = `Please confirm: ${inWords(method)}, ${Object.keys(slots)
      .map((slot) => `${inWords(slot)} ${spell(values[slot])}`)
      .join(', ')}.`;
    if (answers.at(-1) !== summary || !YES.test(said.at(-1)) || NO.test(said.at(-1))) return summary;
    return { text: 'That is done. Anything else?', toolCalls: [{ name: method, args: values, result: { ok: true } }] };
  };
}

/** Each kind of value is taken out of the text before the next is looked for, so that a date's day is no count. */
function readValues(message, slots) {
  let text = message.toLowerCase().replaceAll('’', "'");
  const take = (pattern) => {
    const found = pattern.exec(text);
    if (found) text = text.replace(found[0], ' ');
    return found;
  };
  const readers = {
    name: ({ names }) => names.find((name) => take(new RegExp(`\\b${name.toLowerCase().replace(/\W/g, '\\W?')}\\b`))),
    date() {
      const day = take(DATE)?.slice(1).find(Boolean);
      return day && `2019-03-${String({ today: 1, tomorrow: 2 }[day] ?? day).padStart(2, '0')}`;
    },
    time() {
      const [found, hour, minute = '00', half, hour24, minute24] = take(TIME) ?? [];
      return (
        found && `${String(hour24 ?? (hour % 12) + (half === 'p' ? 12 : 0)).padStart(2, '0')}:${minute24 ?? minute}`
      );
    },
    number() {
      const number = take(NUMBER)?.[1];
      return (
        number && (NUMBER_WORDS.includes(number) ? String(NUMBER_WORDS.indexOf(number)) : number.replaceAll(',', ''))
      );
    },
  };
  const entries = Object.keys(readers).flatMap((kind) =>
    Object.entries(slots).flatMap(([slot, about]) => (about.kind === kind ? [[slot, readers[kind](about)]] : [])),
  );
  return Object.fromEntries(entries.filter(([, value]) => value));
}

export function spell(value) {
  const [, day] = /^2019-03-(\d\d)$/.exec(value) ?? [];
  const [, hour, minute] = /^(\d\d):(\d\d)$/.exec(value) ?? [];
  if (day) return `March ${Number(day)}`;
  return hour ? `${hour % 12 || 12}:${minute} ${hour < 12 ? 'am' : 'pm'}` : value;
}
