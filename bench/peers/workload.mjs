// The workload every driver runs: N scenarios, exactly 8 generated user turns, a trivial in-process agent.
// Environment: N, CONCURRENCY (unset = the tool's default), JUDGE=1 (add a model judge), OUT (JSON lines of results).
import { appendFileSync } from 'node:fs';

export const TURNS = 8;
export const N = Number(process.env.N ?? 1);
export const CONCURRENCY = Number(process.env.CONCURRENCY) || undefined;
export const JUDGE = Boolean(process.env.JUDGE);
export const CRITERION = 'The agent acknowledges every request.';
export const scenarios = Array.from({ length: N }, (_, i) => ({
  id: `trip-${i}`,
  persona: `You are traveller ${i}, a terse Frankfurt sales engineer. Book FRA to LIS on 14 April, back on the 16th, and a hotel for two nights. Keep each leg under EUR 450.`,
}));
export const agentReply = (text) => `Noted: "${text}". Anything else?`;

/** status: pass | fail | error. `user` is the list of user messages. */
export function record(id, status, user = [], detail) {
  if (process.env.OUT) appendFileSync(process.env.OUT, `${JSON.stringify({ id, status, user, detail })}\n`);
}

export async function pool(items, size, work) {
  const queue = items.values();
  await Promise.all(
    Array.from({ length: size }, async () => {
      for (const item of queue) await work(item);
    }),
  );
}
