import { resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { rerunsMadeFor } from '../../../src/features/metrics/index.ts';
import { runAgainst, runSuite } from '../../../src/index.ts';
import { projectOf, saying } from '../../agent/support.ts';
import { booker, startModel } from '../../frameworks/model.mjs';

/** Checks a version of an agent behind the model proxy against one that books. */
async function check({ options, mind = booker }) {
  let current = booker;
  const model = await startModel((request) => current(request));
  onTestFinished(model.close);
  const system = {
    command: `node "${resolve('tests/fixtures/proxied-agent.mjs')}"`,
    model_proxy: { base_url: model.url, canned_answers: true },
  };
  const scenario = saying(['hello', 'book OSL'], { goal: { book: { to: 'OSL' } } });
  const base = await runSuite(await projectOf(system, scenario), { replicates: 3 });
  current = mind;
  const { run, check } = await runAgainst(await projectOf({ ...system, options }, scenario), base);
  return { ...check, reruns: rerunsMadeFor(run).toSorted((a, b) => a.id.localeCompare(b.id)) };
}

test('the rounds of reruns share one wait for late calls', async () => {
  const { outcome, reruns } = await check({ mind: () => 'I cannot.' });
  expect(outcome).toBe('regression');
  expect(reruns.length).toBeGreaterThan(1);
  for (const { manifest } of reruns) {
    expect(manifest.status).toBe('complete');
    expect(manifest.finished >= reruns.at(-1).manifest.created).toBe(true);
  }
});

test("a call that comes in a later round takes its own rerun's verdict, which then confirms nothing", async () => {
  const { outcome, suspects, reruns } = await check({ options: { putsOff: 'book OSL', sendsId: true } });
  expect(reruns[0].results()).toMatchObject([{ error_code: 'withdrawn' }]);
  expect([outcome, suspects[0].status]).toEqual(['insufficient_evidence', 'unscored']);
});
