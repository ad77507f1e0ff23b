import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assign } from '../../src/check/assign.ts';
import { differences, hasFields, matches } from '../../src/check/match.ts';

test.each([
  [10, 100, false],
  [10, '100', false],
  ['10', 10, true],
  [12.5, '12.50', true],
  [100, '100.00', true],
  ['01234', 1234, false],
  [0, '', false],
  [1, true, false],
  [true, 'True', true],
  ['12345678901234567890', '12345678901234567891', false],
  ['Oslo', ' OSLO ', true],
  ['Straße', 'STRASSE', true],
  ['Zoë', 'Zoe\u0308', true],
  ['Zoë', 'Zoe', false],
  ['Oslo', 'Oslo Torp', false],
  ['2026-05-06', '2026-05-06T23:30:00-05:00', true],
  ['2026-05-06', '2026-05-07T00:30:00Z', false],
  ['2026-05-06T10:00Z', '2026-05-06T12:00:00+02:00', true],
  ['2026-05-06T00:00Z', '2026-05-06', false],
  [null, undefined, true],
  [null, 0, false],
  [['a'], ['a', 'b'], false],
  [['a', 'a'], ['a', 'b'], false],
  [{ at_least: 1, at_most: 300 }, '300', true],
  [{ at_most: 300 }, null, false],
  [{ at_most: '2026-05-06' }, '2026-05-06T22:00', true],
  [{ at_least: '09:30' }, '2026-05-06T09:15', false],
  [{ one_of: ['OSL', 'TRF'] }, 'trf', true],
  [{ matches: '^sk\\d+$' }, 'SK45', true],
  [{ includes: { to: 'OSL' } }, { b1: { to: 'LIS' }, b2: { to: 'OSL' } }, true],
  [{ not: { includes: 'nuts' } }, ['Nuts'], false],
  [['a', 'b'], ['b', 'a'], false],
  [{ any_order: ['a', 'b'] }, ['b', 'a'], true],
  [{ any_order: ['a', 'b'] }, ['b', 'a', 'c'], false],
  [{ in_order: ['a', 'b'] }, ['b', 'a'], false],
  ['{"a":1,"b":[2]}', '{ "b": [2], "a": 1 }', true],
  ['{"a":1}', '{"a":1,"b":2}', false],
  [{ a: 1 }, '{"a": 1}', true],
  [['1234567890123456789'], '[1234567890123456789]', true],
  [['1234567890123456789'], '[1234567890123456788]', false],
  [-50, 50, false],
  [{ matches: 3 }, { matches: 3 }, true],
])('%j against %j is %s', (wanted, found, result) => expect(matches(wanted, found)).toBe(result));

const holds = (property) => fc.assert(property, { seed: 7, numRuns: 300 });
const scalar = fc.oneof(fc.integer(), fc.boolean(), fc.string({ unit: 'grapheme', maxLength: 6 }), fc.constant(null));
const key = fc.constantFrom('a', 'b', 'c', 'constructor');
const { value } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, scalar, fc.array(tie('value'), { maxLength: 4 }), fc.dictionary(key, tie('value'))),
}));

function disguised(given) {
  if (Array.isArray(given)) return given.map(disguised);
  if (typeof given === 'number') return `${given}.0`;
  if (typeof given === 'string') return ` ${given.normalize('NFD')} `;
  if (given === null || typeof given === 'boolean') return given;
  return { extra: 1, ...Object.fromEntries(Object.entries(given).map(([name, inner]) => [name, disguised(inner)])) };
}

test('a value matches itself respelt and with more fields', () => {
  holds(fc.property(value, (wanted) => matches(wanted, disguised(wanted))));
});

test('a number matches no other, and none with a digit added', () => {
  holds(
    fc.property(fc.integer({ min: 1 }), fc.integer(), fc.nat(9), (a, b, digit) => {
      expect(matches(a, String(b))).toBe(a === b);
      expect([`${a}${digit}`, `${digit}${a}`].some((longer) => matches(a, longer))).toBe(false);
    }),
  );
});

test('there are differences to report exactly when there is no match', () => {
  const fields = fc.dictionary(key, value);
  holds(fc.property(fields, fields, (a, b) => hasFields(a, b) === (differences(a, b).length === 0)));
});

test('the assignment is as large as any', () => {
  const best = ([first, ...rest], taken = []) =>
    first
      ? Math.max(
          best(rest, taken),
          ...first.filter((c) => !taken.includes(c)).map((c) => 1 + best(rest, [...taken, c])),
        )
      : 0;
  holds(fc.property(fc.array(fc.subarray([0, 1, 2, 3]), { maxLength: 5 }), (all) => assign(all).size === best(all)));
});
