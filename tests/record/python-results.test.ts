import { expect, test } from 'vitest';
import { play, saying } from '../agent/support.ts';

test.each([
  [`{'success': False, 'reason': "can't cancel"}`, false],
  ["{'error': 'not found', 'order': None}", false],
  ["{'ok': True, 'order': 7, 'note': None}", true],
  ['Result(success=False, order=7)', false],
  ['This tool call was blocked by policy.', null],
  ['Unknown tool: cancel', null],
])('a call that returned %s has passed: %s', async (result, passed) => {
  const agent = () => ({ text: 'Done.', toolCalls: [{ name: 'cancel', args: {}, result }] });
  const played = await play({}, saying(['cancel it'], { goal: { cancel: {} } }), { options: { agent } });
  expect(played.result.verdict.passed).toBe(passed);
});
