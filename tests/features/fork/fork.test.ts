import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { fork, searchFork } from '../../../src/features/fork/index.ts';
import { runSuite } from '../../../src/run/execute.ts';
import { seededRandom } from '../../../src/stats/random.ts';
import { openRun } from '../../../src/store/runs.ts';
import { projectOf, scenario, turnOf } from '../../support/diagnosis.ts';
import { startModel } from '../../support/stand-in.ts';

const NOW = '2026-04-01T09:00:00.000Z';

function eventsOf(project, { runId }) {
  const run = openRun(runId, project.root);
  return run.results().map((result) => run.conversation(result).events);
}

describe('a fork', () => {
  it('restores history, state and clock with no model call, and leaves the cassettes alone', async () => {
    const model = await startModel(({ messages, seed }) =>
      messages.length === 1
        ? '{"met": false, "reason": "no"}'
        : `to oslo, m${'m'.repeat(messages.length)} s${'s'.repeat(seed % 97)}`,
    );
    const user = { provider: 'openai_compatible', probe: false, base_url: model.url, model: 'small', max_turns: 5 };
    const settings = { user, now: NOW, system: { speaks_first: true } };
    const project = await projectOf([scenario('other'), scenario('a', { goal: 'Get to Oslo.' })], settings);
    const seen = [];
    const agent = async (input) => {
      const { count } = await input.tools.note({ turn: turnOf(input) });
      seen.push({ turn: turnOf(input), count, now: input.now.toISOString(), messages: input.messages });
      return `Note ${count}`;
    };
    await runSuite(project, { agent, selection: { ids: ['other'] } });
    const run = await runSuite(project, { agent, selection: { ids: ['a'] }, cassettes: 'no_record' });
    const cassettes = () =>
      readdirSync(project.cassetteFolder).map((name) => readFileSync(join(project.cassetteFolder, name), 'utf8'));
    const [before, recorded] = [cassettes(), seen.at(-2)];
    seen.length = model.requests.length = 0;

    project.settings.now = '2030-01-01T00:00:00.000Z';
    const report = await fork(project, run, 'a', { agent, turn: 4, branches: 3 });
    expect(seen.filter(({ turn }) => turn !== 5)).toEqual([recorded, recorded, recorded]);
    expect(recorded).toMatchObject({ turn: 4, count: 5, now: NOW });
    // One goal check at turn 4, which the branches share. Then a user turn and a goal check for each.
    expect(model.requests).toHaveLength(1 + 3 * 2);
    expect(report).toMatchObject({ walked: false, calls: 7 + 6, completion: { passed: 0, of: 3 } });
    const lastWords = eventsOf(project, report).map((events) => events.findLast(({ type }) => type === 'user').text);
    expect(new Set(lastWords).size).toBe(3);
    expect(cassettes()).toEqual(before);
    expect(openRun(report.runId, project.root).manifest.purpose).toBe('fork');
    expect(openRun('latest', project.root).id).toBe(run.id);
  });

  it('gives a model agent its earlier tool calls back', async () => {
    const call = { id: 'x', type: 'function', function: { name: 'note', arguments: '{"seat":"1A"}' } };
    const { url, requests } = await startModel(({ messages }) =>
      messages.length === 2 ? { content: null, tool_calls: [call], finish_reason: 'tool_calls' } : 'Noted.',
    );
    const model = { provider: 'openai_compatible', base_url: url, model: 'large', system_prompt: 'Book trips.' };
    const project = await projectOf([scenario('a', { max_turns: 2 })], { system: { model } });
    await fork(project, await runSuite(project), 'a', { turn: 2, branches: 1 });
    const sent = requests.map(({ body }) => JSON.stringify(body.messages).replace(/"(x|call_\w+)"/g, '"id"'));
    expect(sent).toHaveLength(4);
    expect(sent[3]).toBe(sent[2]);
  });

  it('takes another message, and refuses a turn that never was', async () => {
    const project = await projectOf([scenario('a', { max_turns: 4 })]);
    const agent = async ({ message, tools }) =>
      message === 'book it' ? tools.book({ to: 'OSL' }).then(() => 'Done') : 'Hm';
    const run = await runSuite(project, { agent });
    expect((await fork(project, run, 'a', { agent, turn: 3 })).completion).toMatchObject({ passed: 0, of: 8 });
    const { completion, branches } = await fork(project, run, 'a', { agent, turn: 3, say: 'book it' });
    expect(completion).toMatchObject({ passed: 8, of: 8 });
    expect(branches[0].turns).toBe(3);
    await expect(fork(project, run, 'a', { agent, turn: 5 })).rejects.toThrow('a has 4 turns');
  });

  it('makes a write to a test backend again, but no read', async () => {
    const tools = `export const log = (globalThis.backendLog = []);
      export default {
        look: { readOnly: true, record: false, call: () => void log.push('look') },
        hold: { record: false, call: () => void log.push('hold') },
      };`;
    const project = await projectOf([scenario('a', { max_turns: 2 })], {
      files: { 'tools.mjs': tools },
      allow_live_writes: true,
    });
    const agent = async (input) => {
      if (turnOf(input) === 1) await input.tools.look().then(() => input.tools.hold());
      return 'Done';
    };
    const report = await fork(project, await runSuite(project, { agent }), 'a', { agent, turn: 2, branches: 1 });
    expect(globalThis.backendLog).toEqual(['look', 'hold', 'hold']);
    expect(eventsOf(project, report)[0].flatMap(({ name, source }) => (name ? source : []))).toEqual([
      'replayed',
      'live',
    ]);
    expect(report.completion.of).toBe(1);
  });

  it('walks an agent that keeps its own state, and sets apart a branch that strays', async () => {
    const talk = `let started = 0;
      export async function talk(current) {
        const [user, number] = [current.simulatedUser(), ++started];
        let message = await user.opening();
        for (let turn = 1; message !== null; turn++) {
          if (turn === 3 && message.endsWith('REF-' + number)) await current.tools.book({ to: 'OSL' });
          message = await user.reply(turn === 1 && number === 3 ? 'Pardon?' : 'Quote REF-' + number);
        }
      }`;
    const rules = [{ when: 'Quote', say: 'it is REF-1' }];
    const project = await projectOf([scenario('a', { rules, max_turns: 4 })], {
      files: { 'talk.mjs': talk },
      system: { callable: './talk.mjs:talk' },
      cassettes: { volatile: 'REF-\\d+' },
    });
    const run = await runSuite(project);
    const report = await fork(project, run, 'a', { turn: 3, branches: 3, concurrency: 1 });
    expect(report).toMatchObject({ walked: true, completion: { passed: 2, of: 2 } });
    expect(report.branches[1].departure).toEqual({
      turn: 1,
      kind: 'words',
      reason: expect.stringContaining('it said "Pardon?"'),
    });
    await expect(fork(project, run, 'a', { turn: 3, walk: false })).rejects.toThrow('keeps its own state');
  });
});

describe('a search', () => {
  /** At the planted turn it may take a wrong note, which spoils the booking. Any turn may go wrong by chance. */
  function erratic(random, planted, { slip = 0.4, noise = 0.03, rescue = 0 } = {}) {
    return async (input) => {
      const turn = turnOf(input);
      if (random() < (turn === planted ? slip : noise)) return `Lisbon it is (${turn})`;
      const isLost = input.messages.some(({ content }) => content.includes('Lisbon'));
      if (turn === 10 && (!isLost || random() < rescue)) await input.tools.book({ to: 'OSL' });
      return `Step ${turn}`;
    };
  }

  async function searchFor(project, planted, seed, traits, options) {
    const run = await runSuite(project, { agent: erratic(() => 0.5, planted, { slip: 1 }) });
    const agent = erratic(seededRandom(seed), planted, traits);
    return searchFork(project, run, 'a', { agent, concurrency: 1, ...options });
  }

  const tenTurns = () => projectOf([scenario('a', { max_turns: 10 })]);

  it.each([
    ['is never put right', {}],
    ['is put right one time in ten', { rescue: 0.1 }],
  ])('finds a planted fault that %s in at least 9 of 10 tries', async (_, traits) => {
    const project = await tenTurns();
    let found = 0;
    for (let planted = 1; planted <= 10; planted++) {
      const report = await searchFor(project, planted, `try ${planted}`, traits);
      expect(report.calls).toBeLessThanOrEqual(1000);
      if (report.turn === planted) found++;
    }
    expect(found).toBeGreaterThanOrEqual(9);
  });

  it('claims no turn for an agent that always fails, nor when the calls run out', async () => {
    const project = await tenTurns();
    expect(await searchFor(project, 4, 1, { slip: 1 })).toMatchObject({ finding: 'never_saved', turn: undefined });
    const cut = await searchFor(project, 4, 1, {}, { maxCalls: 50 });
    expect(cut.calls).toBeLessThanOrEqual(50);
    expect(cut.finding).not.toBe('found');
    expect(cut.stoppedBecause).toContain('50 calls');
  });
});
