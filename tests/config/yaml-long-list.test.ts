import { expect, test } from 'vitest';
import { parseYaml } from '../../src/config/yaml.ts';
import { problemsOf } from './problems.ts';

const items = Array.from({ length: 100 }, (_, n) => `- id: ${n}\n  # note\n  to: ${n === 0 ? '&to OSL' : '*to'}\n`);

test('a list that is read in batches keeps its order, its lines and its aliases', () => {
  const [list, next] = parseYaml(`${items.join('')}---\n- *to\n`, 'f');
  expect(list.value).toEqual(items.map((_, id) => ({ id, to: 'OSL' })));
  const lines = items.map((_, n) => list.place.children.get(String(n)).children.get('to').line);
  expect(lines).toEqual(items.map((_, n) => 3 * n + 3));
  expect(next.value).toEqual(['OSL']);
});

test('an anchor on a long list names all of it', () => {
  expect(parseYaml(`&all\n${items.join('')}---\nagain: *all\n`, 'f')[1].value.again).toHaveLength(100);
});

test.each([30, 99])('a syntax error in item %i is reported alone, at its line', async (at) => {
  const problems = await problemsOf(() => parseYaml(items.with(at, '- a: b: c\n').join(''), 'f'));
  expect(problems).toEqual([expect.stringContaining(`f:${3 * at + 1}: Text that holds`)]);
});
