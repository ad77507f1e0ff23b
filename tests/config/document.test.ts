import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readDocument, valueDocument } from '../../src/config/document.ts';
import { folderWith } from '../support/folders.ts';
import { problemsOf } from './problems.ts';

const read = (content, name = 'a.yaml') => readDocument(join(folderWith({ [name]: content }), name), name);
const refusal = async (content, name?) => (await problemsOf(() => read(content, name))).join('\n');

describe('values', () => {
  it.each([
    '01234',
    '+491701234567',
    '12345678901234567890',
    '1e3',
    'NO',
    'yes',
    '2026-05-06',
    '0x1F',
    '12:30',
    'Null',
  ])('keeps %s as text', async (typed) => expect((await read(`a: ${typed}`)).value).toEqual({ a: typed }));

  it('reads what loses nothing as numbers, booleans and null', async () => {
    const { value } = await read('[300, -0.5, 0, 12.50, 100.0, true, FALSE, null, "7", !!str 8]');
    expect(value).toEqual([300, -0.5, 0, 12.5, 100, true, false, null, '7', '8']);
  });

  it('keeps every digit of a long integer in JSON', async () => {
    const { value } = await read('{"card": 12345678901234567891, "n": [1.5, 4111111111111111]}', 'a.json');
    expect(value).toEqual({ card: '12345678901234567891', n: [1.5, 4111111111111111] });
  });

  it('follows aliases and merges, where written keys win', async () => {
    const { value } = await read('base: &base { a: 1, b: 2 }\nnext: { b: 3, <<: *base }\nsame: *base');
    expect(value).toEqual({ base: { a: 1, b: 2 }, next: { a: 1, b: 3 }, same: { a: 1, b: 2 } });
  });

  it('ignores a byte-order mark, CRLF and decomposed accents', async () => {
    expect((await read('\uFEFFa: |\r\n  e\u0301\r\n  ü\r\n')).value).toEqual({ a: 'é\nü\n' });
  });

  it('is not misled by JSON inside JSON', async () => {
    const value = { a: '{"b": 1, "b": 2}', 'c\\': ':', d: { a: 1 } };
    expect((await read(value, 'a.json')).value).toEqual(value);
  });

  it('refuses values in memory that JSON would drop', () => {
    expect(() => valueDocument({ price: Number.NaN }, 'x')).toThrow('"price" is NaN');
    expect(() => valueDocument({ checker: () => true }, 'x')).toThrow('"checker" is a Function');
  });
});

it.each([
  ['a.yaml', '# title\nList:\n  - a: 1\n  - a: 2\n    b: 3'],
  ['a.json', '{\n\t"List": [\n\t\t{"a": 1},\n\t\t{"a": 2,\n\t\t"b": 3}]}'],
])('finds lines in %s, or the nearest one', async (name, content) => {
  const document = await read(content, name);
  expect([document.lineOf(['list', 1, 'b']), document.lineOf(['list', 0, 'absent'])]).toEqual([5, 3]);
});

describe('refusals', () => {
  it.each([
    ['a: 1\nb: 2\na: 3', /^a.yaml:3: "a" is already set on line 1/],
    ['a: 1\n<<<<<<< HEAD\nb: 2\n=======\n', /^a.yaml:2: .*merge-conflict/],
    ['a:\n\tb: 1', /^a.yaml:2: .*tabs/],
    ['a: 1\nb: note: this', /^a.yaml:2: .*needs quotes/],
    ['a: my order is #123', /^a.yaml:1: YAML drops "#123"/],
    ['a: { say: hello, there }', /"there" has no value/],
    ['a: !urgent help', /"!urgent" as a tag/],
    ['a:\u00a01\nb: 2', /^a.yaml:1: .*no-break space/],
    ['facts:\n  note:\u00a0"to: Oslo"', /^a.yaml:2: .*no-break space/],
    ['a: &a [*a]', /"\*a" as an alias/],
    ['a: 1\n---\nb: 2', /^a.yaml:3: A second YAML document/],
  ])('locates the fault in YAML %j', async (content, message) => expect(await refusal(content)).toMatch(message));

  it.each([
    ['{"a": {"b": 1},\n"b": 2,\n"a": 3}', /^a.json:3: "a" is set twice/],
    ['{"a": 1,\n"b": 2\n"c": 3}', /^a.json:3: This is not valid JSON/],
    ['{"first": 1,\n"second":\n oops, "third": 3}', /^a.json:3: This is not valid JSON/],
    ['{"a": 1,\n"b":', /^a.json:2: This is not valid JSON/],
  ])('locates the fault in JSON %j', async (content, message) =>
    expect(await refusal(content, 'a.json')).toMatch(message),
  );

  it.each([Buffer.from('\uFEFFa: é', 'utf16le'), Buffer.from('a: b', 'utf16le'), Buffer.from('a: é', 'latin1')])(
    'does not misread other encodings',
    async (bytes) => expect(await refusal(bytes)).toMatch('Save it again as UTF-8'),
  );

  it.each(['a.yaml', 'a.json'])('limits nesting in %s', async (name) => {
    const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
    await read(nested(64), name);
    expect(await refusal(nested(70), name)).toMatch('more than 64 levels');
    expect(await refusal(nested(20_000), name)).toMatch('more than 64 levels');
  });

  it('limits what aliases expand to', async () => {
    const levels = Array.from({ length: 9 }, (_, i) => `a${i + 1}: &a${i + 1} [${Array(10).fill(`*a${i}`)}]`);
    expect(await refusal(['a0: &a0 x', ...levels].join('\n'))).toMatch('over a million values');
  });

  it('limits the size of a file, and names a missing one', async () => {
    const file = join(folderWith({ 'a.yaml': '' }), 'a.yaml');
    truncateSync(file, 17 * 2 ** 20);
    await expect(readDocument(file)).rejects.toThrow('limit of 16 MiB');
    await expect(readDocument(`${file}x`)).rejects.toThrow('no such file');
  });
});
