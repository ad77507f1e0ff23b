import { expect, test } from 'vitest';
import { compareRuns } from '../../../src/features/compare/index.ts';
import { gateRun } from '../../../src/features/gate/index.ts';
import { virtualClock } from '../../support/clock.ts';
import { agent, desk } from './timed.ts';

const release = { require_validated_evaluators: false, rules: [{ metric: 'cost', no_worse_than_baseline_by: '20%' }] };

test.each([
  [{ usage: { totalTokens: 9900 } }, 'unknown', 'INSUFFICIENT_EVIDENCE'],
  [{ usage: { promptTokenCount: 9000 } }, 'unknown', 'INSUFFICIENT_EVIDENCE'],
  [{ usage: { completion_tokens: 100, total_tokens: 9900 } }, 'unknown', 'INSUFFICIENT_EVIDENCE'],
  [{ usage: undefined }, 'unknown', 'INSUFFICIENT_EVIDENCE'],
  [{ usage: { calls: 0 } }, 'better', 'PASS'],
  [{ model: 'large' }, 'worse', 'FAIL'],
  [{ usage: { inputTokens: 1000, outputTokens: 100, model: 'large' } }, 'worse', 'FAIL'],
  [{ model: 'small-2026-01-01' }, 'undecided', 'PASS'],
])('a second answer with %j costs %s', async (fields, verdict, decision) => {
  virtualClock();
  const { run } = desk(8);
  const changed = async (turn) => ({ ...(await agent(turn)), ...(turn.messages.length > 1 && fields) });
  const [base, candidate] = [await run(), await run({}, { agent: changed })];
  const { cost } = compareRuns(base, candidate);
  const gate = await gateRun(candidate, { release, baseline: base, project: false });
  expect([cost.verdict, gate.decision]).toEqual([verdict, decision]);
  if (verdict === 'unknown') expect(cost.gap.nextStep).toContain('usage: { calls: 0 }');
});
