import { expect, test } from 'vitest';
import { computeCost, renderCost } from '../../../src/features/cost/index.ts';
import { renderRunReport, reportOn } from '../../../src/features/summary/index.ts';
import { folderWith } from '../../support/folders.ts';
import { storeRun } from '../labels/support.ts';

const costText = (result) => renderCost(computeCost([result], { system: { name: 'desk' } }));

test('a summary leaves out the rows that would say nothing', () => {
  const text = renderRunReport(reportOn(storeRun(folderWith(), 10, (index) => index > 0)));
  expect(text).toMatch(/9 of 10 passed.*Endings.*Each scenario is worth 10 percentage points.*No calibration/s);
  expect(text).not.toMatch(/Goal met|Cassettes|Cost/);
});

test('cost is shown when a model was called or the agent is slow', () => {
  expect(costText({ agent_ms: [0, 12] })).toBe('');
  expect(costText({ agent_ms: [1500] })).toMatch(/^Cost\n {2}The agent answered in 1\.5 s/);
  const usage = { user: { calls: 2, input_tokens: 10, output_tokens: 5 } };
  expect(costText({ agent_ms: [3], usage })).toMatch(/2 calls.*The agent reports no usage.*answered in 3 ms/s);
});
