import { describe, expect, onTestFinished, test } from 'vitest';
import { audit } from '../../src/features/audit/index.ts';
import { fork } from '../../src/features/fork/index.ts';
import { saying } from '../agent/support.ts';
import { FRAMEWORKS, play } from './agents.ts';
import { startModel } from './support.ts';

const outcomesOf = ({ scenarios }) =>
  Object.fromEntries(scenarios[0].faults.map(({ fault, outcome }) => [fault, outcome]));
const scenario = saying(['book OSL', 'yes'], { goal: { book: { to: 'OSL' } } });

describe.each(Object.keys(FRAMEWORKS))('%s', (framework) => {
  test('a fork keeps a pending approval', async () => {
    await startModel();
    const { project, run } = await play(framework, 'approving', scenario);
    const { branches } = await fork(project, run, 'trip', { turn: 2, branches: 1, replicate: 0 });
    expect(branches).toMatchObject([{ passed: true, departure: undefined }]);
  });

  test('an audit corrupts an approved call of a wrapped tool', async () => {
    await startModel();
    const { project } = await play(framework, 'approvingWrapped', scenario, { allow_live_writes: true });
    expect(outcomesOf(await audit(project))).toMatchObject({ corrupts_argument: 'caught', forgets: 'caught' });
  });

  test("an audit makes the agent's own writes only once", async () => {
    await startModel((asked) => (asked.results[0] ? 'It costs 120.' : { call: 'book', args: { to: 'OSL' } }));
    const { project } = await play(framework, 'approving', scenario);
    globalThis.booked = [];
    onTestFinished(() => delete globalThis.booked);
    expect(outcomesOf(await audit(project))).toMatchObject({ corrupts_argument: 'caught', drops_detail: 'missed' });
    expect(globalThis.booked).toEqual(['OSL']);
  });
});
