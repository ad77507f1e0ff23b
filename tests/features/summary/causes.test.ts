import { expect, test } from 'vitest';
import { renderRunResult } from '../../../src/features/summary/render.ts';
import { booking, play, scenario } from '../../support/engine.ts';

test.each([
  [{ book: [] }, 'goal failed on book'],
  [{ '*': [] }, 'goal failed on another write'],
])('a call that the goal %j forbids is not shown as one that it lacks', async (goal, cause) => {
  const scenarios = [scenario({ goal, opening_utterance: 'hi', max_turns: 1 })];
  const { report } = await play({ scenarios, agent: () => booking() });
  expect(renderRunResult(report)).toContain(cause);
});
