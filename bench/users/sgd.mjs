// Schema-Guided Dialogue (Rastogi et al., 2020, CC BY-SA 4.0), as briefs. The format is that of bench/verdicts/sgd.mjs.
import { readFileSync } from 'node:fs';

/** The day on which every dialogue takes place. */
export const NOW = '2019-03-01T09:00:00Z';
export const NUMBER_WORDS = 'zero one two three four five six seven eight nine ten eleven twelve'.split(' ');

export function readDialogues(file) {
  return readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);
}

export function acts({ actions }, name) {
  return actions.filter(({ act }) => act === name);
}

export function slotValues(actions) {
  return Object.fromEntries(actions.map(({ slot, canonical_values: [value] }) => [slot, value]));
}

/** "ReserveRestaurant" is "reserve restaurant", and `number_of_seats` "number of seats". */
export function inWords(name) {
  return name.replace(/(?<=[a-z])(?=[A-Z])|_/g, ' ').toLowerCase();
}

/** Whether text has a value. It is written apart from Sparring's own reading, so that it can find that wrong. */
export function hasValue(text, value) {
  const said = text.toLowerCase();
  const hasNumber = (number) =>
    new RegExp(`(?<!\\d)0?${number}(?!\\d)|\\b${NUMBER_WORDS[number]}\\b`).test(said.replaceAll(',', ''));
  if (said.includes(value.toLowerCase())) return true;
  const [, day] = /^\d{4}-\d\d-(\d\d)$/.exec(value) ?? [];
  if (day) return hasNumber(Number(day)) || { '01': /today/, '02': /tomorrow/ }[day]?.test(said) === true;
  const [, hour, minute] = /^(\d\d):(\d\d)$/.exec(value) ?? [];
  if (hour) return [hour % 12 || 12, Number(hour)].some(hasNumber) && (minute === '00' || said.includes(minute));
  return /^\d+$/.test(value)
    ? hasNumber(Number(value))
    : value
        .toLowerCase()
        .split(/\W+/)
        .every((word) => said.includes(word));
}
