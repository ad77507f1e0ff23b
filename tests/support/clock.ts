import { setImmediate } from 'node:timers/promises';
import { onTestFinished, vi } from 'vitest';

const IDLE_TURNS = 20;

/**
 * Replaces time for one test. It passes only when the process has nothing left to do, and then jumps to the next
 * timer, so the order of events is the same on any machine.
 */
export function virtualClock() {
  const timers = new Set();
  let [now, active, isRunning] = [0, 0, true];
  const clear = globalThis.clearTimeout;
  vi.stubGlobal('setTimeout', (callback, ms = 0) => {
    const timer = { callback, at: now + ms, unref: () => timer, refresh: () => Object.assign(timer, { at: now + ms }) };
    timers.add(timer);
    return timer;
  });
  vi.stubGlobal('clearTimeout', (timer) => timers.delete(timer) || clear(timer));
  const spies = [
    vi.spyOn(performance, 'now').mockImplementation(() => now),
    vi.spyOn(performance, 'eventLoopUtilization').mockImplementation((since = { active: 0, idle: 0 }) => {
      const used = { active: active - since.active, idle: now - active - since.idle };
      return { ...used, utilization: used.active / (used.active + used.idle) };
    }),
  ];
  onTestFinished(() => {
    isRunning = false;
    vi.unstubAllGlobals();
    for (const spy of spies) spy.mockRestore();
  });

  async function advance() {
    while (isRunning) {
      for (let turn = 0; turn < IDLE_TURNS; turn++) await setImmediate();
      const [next] = [...timers].sort((a, b) => a.at - b.at);
      if (!next) continue;
      timers.delete(next);
      now = Math.max(now, next.at);
      next.callback();
    }
  }
  void advance();

  return {
    /** Time that passes with the event loop busy. */
    compute(ms) {
      now += ms;
      active += ms;
    },
  };
}

export const sleep = (ms, value) => new Promise((resolve) => setTimeout(() => resolve(value), ms));
