import { resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { rerunsMadeFor } from '../../../src/features/metrics/index.ts';
import { runAgainst, runSuite, saveBaseline } from '../../../src/index.ts';
import { projectOf, saying } from '../../agent/support.ts';
import { booker, startModel } from '../../frameworks/model.mjs';

const scenario = saying(['hello', 'book OSL'], { goal: { book: { to: 'OSL' } } });
const rerunsOf = (run) => rerunsMadeFor(run).toSorted((a, b) => a.id.localeCompare(b.id));

async function behindProxy(mind) {
  const model = await startModel(mind);
  onTestFinished(model.close);
  return {
    command: `node "${resolve('tests/fixtures/proxied-agent.mjs')}"`,
    model_proxy: { base_url: model.url, canned_answers: true },
  };
}

function expectOneWait(reruns) {
  expect(reruns.length).toBeGreaterThan(1);
  for (const { manifest } of reruns) {
    expect(manifest.status).toBe('complete');
    expect(manifest.finished >= reruns.at(-1).manifest.created).toBe(true);
  }
}

/** Checks a version of an agent behind the model proxy against one that books. */
async function check({ options, mind = booker }) {
  let current = booker;
  const system = await behindProxy((request) => current(request));
  const base = await runSuite(await projectOf(system, scenario), { replicates: 3 });
  current = mind;
  const { run, check } = await runAgainst(await projectOf({ ...system, options }, scenario), base);
  return { ...check, reruns: rerunsOf(run) };
}

test('the rounds of reruns share one wait for late calls', async () => {
  const { outcome, reruns } = await check({ mind: () => 'I cannot.' });
  expect(outcome).toBe('regression');
  expectOneWait(reruns);
});

test('so do those that show a baseline to be steady', async () => {
  const project = await projectOf(await behindProxy(booker), scenario);
  const run = await runSuite(project);
  expect((await saveBaseline(project, run)).scenarios).toMatchObject([{ reruns: { of: 2 } }]);
  expectOneWait(rerunsOf(run));
});

test("a call that comes in a later round takes its own rerun's verdict, which then confirms nothing", async () => {
  const { outcome, suspects, reruns } = await check({ options: { putsOff: 'book OSL', sendsId: true } });
  expect(reruns[0].results()).toMatchObject([{ error_code: 'withdrawn' }]);
  expect([outcome, suspects[0].status]).toEqual(['insufficient_evidence', 'unscored']);
});
