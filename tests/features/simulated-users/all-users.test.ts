import { expect, test, vi } from 'vitest';
import { runAllUsers } from '../../../src/features/simulated-users/index.ts';
import { renderUsers } from '../../../src/features/simulated-users/render-users.ts';
import { loadProject } from '../../../src/project/load.ts';
import { openRun } from '../../../src/store/runs.ts';
import { projectWith, sparring } from '../../support/cli.ts';
import { startModel } from '../../support/stand-in.ts';

const AGENT = `export default ({ message, context }) =>
  ({ text: 'Well.', toolCalls: context.easy || /please/.test(message) ? [{ name: 'book' }] : [] });`;

async function userSaying(text, model) {
  return { provider: 'openai_compatible', base_url: (await startModel(() => text)).url, model };
}

function folderWithUsers(simulated_user, simulated_users) {
  const scenarios = [0, 1, 2, 3].map((n) => ({
    id: `s${n}`,
    persona: 'A nurse.',
    goal: { book: {} },
    context: { easy: n === 0 },
  }));
  const project = { scenarios: 's.json', system: { agent: './agent.mjs', simulated_user }, simulated_users };
  return projectWith({ 'sparring.yaml': project, 's.json': scenarios, 'agent.mjs': AGENT });
}

test('reports each rate and the paired gap, and leaves the default user as latest', async () => {
  const folder = folderWithUsers(await userSaying('book it please', 'qwen2.5'), {
    curt: await userSaying('book it', 'llama3'),
  });
  const { code, json } = await sparring(folder, 'run', '--all-users', '--json');
  expect(code).toBe(0);
  expect(json.users).toMatchObject([
    { name: 'default', family: 'qwen', completion: { passed: 4, of: 4 }, run_id: openRun('latest', folder).id },
    { name: 'curt', family: 'llama', completion: { passed: 1, of: 4 }, gap: { pairs: 4, lost: 3, difference: -0.75 } },
  ]);
});

test('says what the gap does not show', async () => {
  const folder = folderWithUsers(await userSaying('book it please', 'qwen2.5'), {
    big: await userSaying('book it', 'qwen3'),
  });
  const text = renderUsers(await runAllUsers(await loadProject(folder)));
  expect(text).toMatch(/big minus default +-75 points/);
  expect(text).toContain('both qwen models');
  expect(text).toContain('does not show which user is closer to real people');
});

test("refuses a lone user, and any user's missing key, before a conversation", async () => {
  const agent = vi.fn();
  const keyless = { ...(await userSaying('hi', 'm')), api_key_env: 'NO_SUCH_USER_KEY' };
  const lone = await loadProject(folderWithUsers({ provider: 'rules' }));
  await expect(runAllUsers(lone, { agent })).rejects.toThrow('only one simulated user');
  const two = await loadProject(folderWithUsers(keyless, { plain: { provider: 'rules' } }));
  await expect(runAllUsers(two, { agent })).rejects.toThrow('NO_SUCH_USER_KEY');
  expect(agent).not.toHaveBeenCalled();
});
