import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import {
  audit,
  fork,
  measureNoise,
  onlyFailed,
  openRun,
  rescore,
  runAgainst,
  runAllUsers,
  runSuite,
  runSystems,
  saveBaseline,
  searchFork,
} from '../../src/index.ts';
import { bench, booking, RULES, scenario } from '../support/engine.ts';

const answer = (id) => (id === 'lost' ? 'No.' : booking());

function loadDesk() {
  return bench({
    scenarios: ['won', 'lost'].map((id) => scenario({ id, opening_utterance: 'hi', max_turns: 1 })),
    files: { 'agent.mjs': "export default () => 'placeholder';" },
    system: { agent: './agent.mjs', versions: { next: { options: { next: true } } } },
    settings: { simulated_users: { other: RULES } },
  }).load();
}

/** Like one that has a subprocess, it cannot answer once it is closed. */
function closable(reply = answer) {
  const adapter = {
    close: vi.fn(),
    sentAfterClose: 0,
    open: (start) => ({
      send() {
        adapter.sentAfterClose += adapter.close.mock.calls.length;
        return reply(start.scenario);
      },
    }),
  };
  return adapter;
}

const FOR_A_RUN = {
  saveBaseline: (project, run, options) => saveBaseline(project, run, { ...options, file: join(project.root, 'b') }),
  fork: (project, run, options) => fork(project, run, 'lost', { ...options, turn: 1, branches: 2 }),
  searchFork: (project, run, options) => searchFork(project, run, 'lost', options),
  onlyFailed: async (project, run, options) => runSuite(project, onlyFailed(project, run, options)),
  resume: (project, run, options) => runSuite(project, { ...options, resume: run }),
};

describe.each(Object.entries(FOR_A_RUN))('%s', (name, goOn) => {
  const agent = () => booking();
  const answering = vi.fn(({ scenario: { id } }) => ({ agent: () => ({ send: () => answer(id) }) }));
  const losing = ({ scenario: { id } }) => (id === 'lost' ? { agent: () => ({ send: () => 'No.' }) } : {});

  test.each([
    ['adapter', { adapter: closable() }, {}],
    ['agent', { agent, middleware: [losing] }, { middleware: [losing] }],
    ['middleware', { middleware: [answering] }, {}],
    ['agent and middleware', { agent, middleware: [losing] }, {}],
  ])('needs the %s of the run again', async (missing, made, rest) => {
    const project = await loadDesk();
    const run = await runSuite(project, made);
    await expect(goOn(project, run, rest)).rejects.toThrow(`Pass the same ${missing} again`);
    await expect(goOn(project, run, made)).resolves.toBeDefined();
  });

  test("takes the project file's agent by name only where another agent may be meant", async () => {
    const project = await loadDesk();
    const running = goOn(project, await runSuite(project, { adapter: closable() }), { system: 'desk' });
    if (name === 'saveBaseline' || name === 'resume') await expect(running).rejects.toThrow('start a new run');
    else await expect(running).resolves.toBeDefined();
  });
});

test('a rescored run still needs its agent', async () => {
  const project = await loadDesk();
  const run = await rescore(project, await runSuite(project, { agent: () => 'No.' }));
  await expect(FOR_A_RUN.fork(project, run, {})).rejects.toThrow('Pass the same agent again');
});

test('a search runs every branch with the middleware', async () => {
  const project = await loadDesk();
  const made = { agent: () => booking(), middleware: [() => ({ agent: () => ({ send: () => 'No.' }) })] };
  expect((await searchFork(project, await runSuite(project, made), 'lost', made)).finding).toBe('never_saved');
});

test('a run is resumed from code', async () => {
  const project = await loadDesk();
  await runSuite(project, { adapter: closable(), maxCalls: 1 });
  await expect(runSuite(project, { resume: true })).rejects.toThrow('resume must be a stored run');
  const run = await runSuite(project, { adapter: closable(), resume: openRun('latest', project.root) });
  expect(run.manifest.status).toBe('complete');
});

describe("the caller's adapter is closed once, after the last conversation", () => {
  test.each(
    Object.entries({
      ...FOR_A_RUN,
      runSuite: (project, _, options) => runSuite(project, options),
      audit: (project, _, options) => audit(project, options),
      measureNoise: (project, _, options) => measureNoise(project, options),
      runAllUsers: (project, _, options) => runAllUsers(project, options),
      runSystems: (project, _, options) => runSystems(project, [], options),
      'a refused run': (project, _, options) => runSuite(project, { ...options, replicates: 0 }).catch(() => {}),
    }),
  )('by %s', async (_, use) => {
    const project = await loadDesk();
    const adapter = closable();
    await use(project, await runSuite(project, { adapter: closable() }), { adapter });
    expect([adapter.close.mock.calls.length, adapter.sentAfterClose]).toEqual([1, 0]);
  });

  test('by runAgainst, whose reruns clear a flake', async () => {
    const project = await loadDesk();
    const base = await runSuite(project, { adapter: closable(() => booking()), replicates: 8 });
    let flakes = 1;
    const adapter = closable((id) => (id === 'lost' && flakes-- > 0 ? 'No.' : booking()));
    const { check } = await runAgainst(project, base, { adapter });
    expect(check.suspects).toMatchObject([{ scenario: 'lost', status: 'cleared' }]);
    expect([adapter.close.mock.calls.length, adapter.sentAfterClose]).toEqual([1, 0]);
  });
});
