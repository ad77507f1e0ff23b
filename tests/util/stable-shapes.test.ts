import { expect, test } from 'vitest';
import { withStableShapes } from '../../scripts/stable-shapes.mjs';

test('only objects that start with a spread are changed, and their values are not', () => {
  const code = `const a = { é: '😀{ ...a }' }; const { ...rest } = a; [{ b: 1, ...a }, { ...{ ...rest }, c: [...'x'] }]`;
  const changed = withStableShapes(code);
  expect(changed).toBe(code.replace('{ ...{ ...rest }, c', '{ ...null, ...{ ...null, ...rest }, c'));
  const evaluate = (text) => new Function(text.replace('; [', '; return ['))();
  expect(evaluate(changed)).toEqual(evaluate(code));
});
