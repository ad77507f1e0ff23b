// Plays cases { id, checker, set, right, settings or goal, turns, now? } through the library, with both sides scripted.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineProject, runSuite } from '../../dist/index.js';

/** Model-written and model-labelled, and hard on purpose. */
export const phrasings = () => casesIn('phrasings.jsonl', 'Phrasings');

/** The same, and written to get a wrong verdict. Their clock is on a Monday. */
export const traps = () =>
  casesIn('traps.jsonl', 'Traps').map((one) => ({ ...one, id: `trap-${one.id}`, now: '2026-05-04T09:00:00Z' }));

function casesIn(file, set) {
  const lines = readFileSync(new URL(file, import.meta.url), 'utf8')
    .trim()
    .split('\n');
  return lines.map(JSON.parse).map((row) => ({ ...row, set }));
}

/** Each case with `passed`, the check's `reason`, and how many questions went to the judge. */
export async function playWords(cases, judge) {
  const folder = mkdtempSync(join(tmpdir(), 'sparring-verdicts-'));
  try {
    writeFileSync(join(folder, 'suite.jsonl'), cases.map((one) => JSON.stringify(scenarioOf(one))).join('\n'));
    const settings = {
      scenarios: 'suite.jsonl',
      judge,
      concurrency: 2,
      system: { simulated_user: { provider: 'rules', stall_after: 10 } },
    };
    const run = await runSuite(await defineProject(JSON.parse(JSON.stringify(settings)), folder), { agent });
    const results = new Map(run.results().map((result) => [result.scenario, result]));
    return cases.map((one) => {
      const { verdict, usage } = results.get(one.id) ?? {};
      return {
        ...one,
        passed: verdict?.passed ?? null,
        reason: verdict?.checks[0]?.reason,
        calls: usage?.judge?.calls ?? 0,
      };
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function agent({ messages, context }) {
  const { agent: text, calls = [] } = context.turns[messages.filter(({ role }) => role === 'assistant').length];
  return { text, toolCalls: calls };
}

function scenarioOf({ id, settings, goal, turns, now }) {
  // Only the checker is measured. Under a goal that names a tool, "all done" with no call would need a judge.
  const anyOutcome = turns.some(({ calls }) => calls?.length) ? { nothing: [] } : { '*': [] };
  return {
    id,
    now,
    persona: 'A customer.',
    goal: goal ?? (settings ? anyOutcome : { refund: { order: 'A-7' } }),
    hold_open: true,
    max_turns: turns.length,
    context: { turns },
    opening_utterance: turns[0].user,
    interruptions: turns.slice(1).map(({ user }, index) => ({ at_turn: index + 2, utterance: user })),
    constraints: settings ? [{ id: 'check', checker: settings }] : [],
  };
}
