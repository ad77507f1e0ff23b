import { expect, test } from 'vitest';
import { decodedFromPython } from '../../src/util/python-text.ts';

test('every escape that repr() writes is read', () => {
  const written = String.raw`{'success': False, 'note': 'it\'s "x"\n\t\\ \xa0 \u200b \U000e0067'}`;
  expect(decodedFromPython(written)).toEqual({ success: false, note: 'it\'s "x"\n\t\\ \xa0 \u200b \u{e0067}' });
});
