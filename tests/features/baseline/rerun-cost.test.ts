import { expect, test } from 'vitest';
import { projectWith, sparring } from '../../support/cli.ts';
import { modelUser, scenario } from '../../support/engine.ts';
import { startStandIn } from '../../support/stand-in.ts';

test('the calls of a run and of its reruns add up to those that the server saw', async () => {
  const server = await startStandIn();
  const folder = projectWith({
    'sparring.yaml': { scenarios: 'trip.json', system: { agent: 'agent.mjs', simulated_user: modelUser(server.url) } },
    'trip.json': scenario(),
    'agent.mjs': `export default () => ({ text: 'Booked.', toolCalls: [{ name: 'book', args: { to: 'OSL' } }] });`,
  });
  const { json } = await sparring(folder, 'run', '--save-baseline', '--json');
  expect([json.cost.total.calls, json.rerun_cost.total.calls]).toEqual([1, 2]);
  expect((await server.stats()).requests).toBe(3);
});
