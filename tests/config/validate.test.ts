import * as v from 'valibot';
import { describe, expect, it } from 'vitest';
import { placedDocument } from '../../src/config/document.ts';
import { instantSchema } from '../../src/config/instant.ts';
import { validate } from '../../src/config/validate.ts';
import { parseYaml } from '../../src/config/yaml.ts';
import { problemsOf } from './problems.ts';

const count = v.pipe(v.number(), v.integer(), v.minValue(1));
const schema = v.strictObject({
  name: v.string(),
  max_turns: v.optional(count, 12),
  live: v.optional(v.boolean()),
  temperature: v.optional(v.nullable(v.number()), 0),
  data: v.optional(v.record(v.string(), v.unknown())),
  user: v.optional(
    v.variant('provider', [
      v.strictObject({ provider: v.literal('rules'), rules: v.array(v.strictObject({ when: v.string() })) }),
      v.strictObject({ provider: v.picklist(['openai', 'openai_compatible']), model: v.string() }),
    ]),
  ),
  limit: v.optional(
    v.union([v.literal('auto'), count, v.strictObject({ at_least: count }), v.strictObject({ at_most: count })]),
  ),
});

const read = (text) => validate(schema, placedDocument(parseYaml(text, 'f')[0], 'f'));
const problems = (text) => problemsOf(() => read(text));

describe('tolerance', () => {
  it.each(['Max Turns', 'maxTurns', 'MAX-TURNS'])('reads the key %s, but not inside data', (key) => {
    expect(read(`name: a\n${key}: 3\ndata: { ${key}: x }`)).toMatchObject({ max_turns: 3, data: { [key]: 'x' } });
  });

  it('converts between text, numbers and booleans where the schema says which', () => {
    const output = read('name: 1.10\nmax_turns: "3"\nlive: Yes\ntemperature: 1e-1\nlimit: "4"');
    expect(output).toEqual({ name: '1.10', max_turns: 3, live: true, temperature: 0.1, limit: 4 });
  });

  it('takes an empty value as absent unless null is allowed', () => {
    expect(read('name: a\nmax_turns:\nlive: ""\ntemperature:')).toEqual({
      name: 'a',
      max_turns: 12,
      temperature: null,
    });
  });

  it('reads the tag of a variant in any spelling', () => {
    const { user } = read('name: a\nuser: { Provider: OpenAI-compatible, Model: 2.5 }');
    expect(user).toEqual({ provider: 'openai_compatible', model: '2.5' });
  });
});

describe('messages', () => {
  it('gives all problems in line order, and a misspelt key only once', async () => {
    const text = 'nmae: a\nmax_turns: 0\nlive: maybe\nuser:\n  provider: rules\n  rules:\n    - wen: x\n    - {}';
    expect(await problems(text)).toEqual([
      'f:1: nmae: This key is unknown. Did you mean "name"?',
      'f:2: max_turns: This must be at least 1, not 0.',
      'f:3: live: This must be true or false, not "maybe".',
      'f:7: user.rules[0].wen: This key is unknown. Did you mean "when"?',
      'f:8: user.rules[1].when: This is missing. Add it, as text.',
    ]);
  });

  it.each([
    ['user: { provider: opnai }', 'user.provider: "opnai" is unknown. Did you mean "openai"?'],
    ['user: { model: m }', 'user.provider: This is missing. Choose from: rules, openai, openai_compatible.'],
    ['limit: { at_most: 1.5 }', 'limit.at_most: This must be a whole number, not 1.5.'],
    ['limit: { at_mst: 1 }', 'limit.at_mst: This key is unknown. Did you mean "at_most"?'],
    ['limit: [1]', 'limit: This must be "auto" or a number or keys with values, not a list.'],
    ['limit: 0', 'limit: This must be at least 1, not 0.'],
    ['data: [1]', 'data: This must be keys with values, not a list.'],
    ['data: { constructor: Ferrari }', 'data.constructor: JavaScript reserves this name. Choose another.'],
    ['Name: b', 'Name: "name" is set twice, in two spellings. Keep one of them.'],
    ['temperature: 0,5', 'temperature: This must be a number, not "0,5".'],
  ])('explains %s', async (line, message) => expect(await problems(`name: a\n${line}`)).toEqual([`f:2: ${message}`]));
});

describe('instants', () => {
  it.each([
    '2026-04-13T09:00:00Z',
    '2026-04-13T09:00:00.000Z',
    '2026-04-13 09:00',
    '2026-04-13T11:00:00+02:00',
    '2026-04-12T23:30-0930',
    '2026/4/13 9:00 AM UTC',
    '13.04.2026 09:00',
    '4/13/2026 9:00',
    'Mon, 13 Apr 2026 09:00:00 GMT',
    'April 13th, 2026 at 9:00',
  ])('reads %s', (text) => expect(v.parse(instantSchema, text)).toBe('2026-04-13T09:00:00Z'));

  it('reads a date alone as midnight in UTC', () => {
    expect(v.parse(instantSchema, '2026-04-01')).toBe('2026-04-01T00:00:00Z');
  });

  it('offers both readings of an ambiguous date', () => {
    expect(() => v.parse(instantSchema, '01/02/2026')).toThrow('2026-02-01T00:00:00Z or 2026-01-02T00:00:00Z');
  });

  it.each(['2026-02-30', '2026-04-01T25:00', 'tomorrow', '13/04/26', '2026-04-01 09:00 CST', '46113'])(
    'refuses %s',
    (text) => expect(() => v.parse(instantSchema, text)).toThrow('is not a date'),
  );
});
