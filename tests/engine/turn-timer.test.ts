import { expect, onTestFinished, test, vi } from 'vitest';
import { TurnTimer } from '../../src/conversation/turn-timer.ts';

test('a turn that is queued behind others does not time out, and a hung one does', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const timer = new TurnTimer(10);
  const timedOut = [];
  const stops = ['hung', 'a', 'b', 'c'].map((name) => timer.start(() => timedOut.push(name)));
  for (const stop of stops.slice(1)) {
    vi.advanceTimersByTime(8000);
    stop(true);
  }
  expect(timedOut).toEqual(['hung']);
});
