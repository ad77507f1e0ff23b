import { appendFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { bench, chatty, modelUser, scenario, turnOf } from '../support/engine.ts';
import { startModel, startStandIn } from '../support/stand-in.ts';

const suite = (count, fields) =>
  Array.from({ length: count }, (_, index) => scenario({ id: `s${index}`, max_turns: 6, ...fields }));

function filesOf(folder) {
  const cassettes = join(folder, 'cassettes');
  const names = existsSync(cassettes) ? readdirSync(cassettes) : [];
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(cassettes, name), 'utf8')]));
}

async function recorded(setup) {
  const server = await startStandIn('--wander');
  const project = bench({ user: modelUser(server.url), scenarios: suite(3), agent: chatty, ...setup });
  const first = await project.run();
  await server.reset();
  return { ...project, first, server, calls: async () => (await server.stats()).requests };
}

const changedAtTurn3 = (input) =>
  turnOf(input.messages) === 3 && input.context.changed ? 'something else' : chatty(input);

describe('user turns', () => {
  test('a second run calls no model and gives the same conversations, at any concurrency', async () => {
    const { run, first, calls, folder } = await recorded({ scenarios: suite(10), replicates: 3 });
    const files = filesOf(folder);
    for (const concurrency of [1, 7, 64]) {
      const again = await run({ concurrency });
      expect(again.exported).toEqual(first.exported);
      expect(again.report.cassette.user).toEqual({ hits: 180, misses: 0, stale: 0 });
    }
    expect(await calls()).toBe(0);
    expect(filesOf(folder)).toEqual(files);
    expect(new Set(first.exported.map(({ messages }) => messages[0].content)).size).toBe(30);
  });

  test('one changed answer causes misses from that turn on, and only there', async () => {
    const scenarios = [...suite(2), scenario({ id: 'changed', max_turns: 6, context: { changed: true } })];
    const { run, calls } = await recorded({ scenarios });
    const { report, records } = await run({ agent: changedAtTurn3 });
    const sources = records.map(({ events }) =>
      events.filter(({ type }) => type === 'user').map(({ source }) => source[0]),
    );
    expect(sources.map((letters) => letters.join(''))).toEqual(['rrrrrr', 'rrrrrr', 'rrrggg']);
    expect(report.cassette.user).toEqual({ hits: 15, misses: 3, stale: 0 });
    expect(await calls()).toBe(3);
  });

  test('a changed simulator or scenario is stale, and a changed address is not', async () => {
    const { run, server } = await recorded();
    const counts = async (changes) => (await run({ ...changes, cassettes: 'no_record' })).report.cassette.user;
    const stale = { hits: 0, misses: 0, stale: 18 };
    expect(await counts({ user: modelUser(server.url, { model: 'other' }) })).toEqual(stale);
    expect(await counts({ user: modelUser(server.url, { temperature: 0.2 }) })).toEqual(stale);
    expect(await counts({ scenarios: suite(3, { persona: 'A pilot.' }) })).toEqual(stale);
    expect(await counts({ scenarios: suite(3, { seed: 1 }) })).toEqual(stale);
    expect(await counts({ user: modelUser(`${server.url}/`) })).toEqual({ hits: 18, misses: 0, stale: 0 });
  });

  test('an edited scripted line is stale from there on', async () => {
    const withLine = (utterance) => suite(1, { interruptions: [{ at_turn: 3, utterance }] });
    const { run } = await recorded({ scenarios: withLine('bag?') });
    expect((await run({ scenarios: withLine('pet?') })).report.cassette.user).toEqual({ hits: 2, misses: 0, stale: 3 });
  });

  test('replay calls nothing, and says where the history first differs', async () => {
    const { run, calls } = await recorded({ scenarios: suite(1, { context: { changed: true } }) });
    const { result, report } = await run({ agent: changedAtTurn3, cassettes: 'replay' });
    expect(result.error).toMatch(/turn 4.*agent said "something else"; the recording has "answer number5"/);
    expect(report).toMatchObject({ status: 'incomplete', scored: 0 });
    expect(await calls()).toBe(0);
  });

  test('record makes them afresh, and no_record leaves the files alone', async () => {
    const { run, first, folder } = await recorded();
    const files = filesOf(folder);
    await run({ agent: (input) => `new ${chatty(input)}`, cassettes: 'no_record' });
    expect(filesOf(folder)).toEqual(files);
    const fresh = await run({ cassettes: 'record' });
    expect(fresh.exported).not.toEqual(first.exported);
    expect((await run({ cassettes: 'replay' })).exported).toEqual(fresh.exported);
  });

  test('volatile values are masked in keys and put back in replies', async () => {
    const model = await startModel(({ messages }) => `is ${/BK-\w+/.exec(messages.at(-1).content)} confirmed?`);
    const agentWith = (reference) => () => `Your reference is ${reference}.`;
    const project = bench({
      user: modelUser(model.url),
      scenarios: suite(1, { opening_utterance: 'hi', max_turns: 2 }),
      settings: { cassettes: { volatile: 'BK-\\w{4}' } },
    });
    await project.run({ agent: agentWith('BK-AAAA') });
    const { said } = await project.run({ agent: agentWith('BK-ZZZZ'), cassettes: 'replay' });
    expect(said).toEqual(['hi', 'is BK-ZZZZ confirmed?']);
  });
});

describe('the files', () => {
  test('do not depend on scheduling', async () => {
    const server = await startStandIn('--latency', '2', '--slow-tail');
    const made = [1, 64].map(async (concurrency) => {
      const project = bench({ user: modelUser(server.url), scenarios: suite(3), agent: chatty, replicates: 4 });
      await project.run({ concurrency });
      return filesOf(project.folder);
    });
    expect(await made[0]).toEqual(await made[1]);
  });

  test('grow linearly with the conversation', async () => {
    const sizeAt = async (max_turns) =>
      Object.values(filesOf((await recorded({ scenarios: suite(1, { max_turns }) })).folder))[0].length;
    expect((await sizeAt(100)) / (await sizeAt(10))).toBeLessThan(11);
  });

  test('stay inside their folder, whatever the id', async () => {
    const ids = ['../up', 'Trip', 'trip', '旅'];
    const { folder } = await recorded({ scenarios: ids.map((id) => scenario({ id, max_turns: 1 })) });
    expect(new Set(Object.keys(filesOf(folder)).map((name) => name.toLowerCase())).size).toBe(4);
  });

  test.each([
    ['<<<<<<< HEAD\n', /s0\.cassette\.jsonl:8: This file holds merge-conflict markers/],
    ['{"kind":"us', /s0\.cassette\.jsonl:8: This is not valid JSON/],
  ])('are refused and left as they are when %j is added', async (damage, message) => {
    const { run, folder } = await recorded();
    appendFileSync(join(folder, 'cassettes/s0.cassette.jsonl'), damage);
    const files = filesOf(folder);
    await expect(run()).rejects.toThrow(message);
    expect(filesOf(folder)).toEqual(files);
  });
});

describe('tools', () => {
  const files = {
    'tools.mjs': `
      const outside = (name, result) => async (args) => {
        globalThis.backend.push(name);
        await new Promise((resolve) => setTimeout(resolve, 5));
        return result(args);
      };
      export default {
        fare: { readOnly: true, call: outside('fare', () => ({ price: Math.random() })) },
        broken: { readOnly: true, call: outside('broken', () => { throw Object.assign(new Error('no such route'), { status: 404 }); }) },
        profile: { readOnly: true, call: outside('profile', () => ({ email: 'ana@example.org', access_token: 't0ken-1234' })) },
        hold: { call: outside('hold', () => ({ held: true })) },
        ping: { readOnly: true, record: false, call: outside('ping', () => 'pong') },
      };`,
  };
  function calling(calls, setup) {
    globalThis.backend = [];
    const agentFor =
      (list) =>
      async ({ tools }) => {
        const results = [];
        for (const [name, args] of list) results.push(await tools[name](args).catch(({ message }) => message));
        return JSON.stringify(results);
      };
    const project = bench({ files, scenarios: suite(1, { max_turns: 1 }), ...setup });
    return { ...project, run: (changes, list = calls) => project.run({ agent: agentFor(list), ...changes }) };
  }
  const allowed = { settings: { allow_live_writes: true } };

  test('results and failures replay, whatever the order of keys, and concurrent misses share one call', async () => {
    const { run } = calling([['fare', { a: 1, b: 2 }], ['broken']], { replicates: 5 });
    const first = await run();
    const again = await run({}, [['fare', { b: 2, a: 1 }], ['broken']]);
    expect(again.records[4].events.at(-1).text).toBe(first.record.events.at(-1).text);
    expect(again.record.events.at(-1).text).toContain('no such route');
    expect(globalThis.backend).toEqual(['fare', 'broken']);
  });

  test('the clock and earlier writes are in the key, and a live tool always runs', async () => {
    const { run } = calling([['ping'], ['fare'], ['hold'], ['fare']], allowed);
    await run();
    expect(globalThis.backend.splice(0)).toEqual(['ping', 'fare', 'hold', 'fare']);
    await run();
    expect(globalThis.backend).toEqual(['ping']);
    const later = await run({ settings: { ...allowed.settings, now: '2030-01-01' } });
    expect(later.report.cassette.tools).toEqual({ hits: 0, misses: 0, stale: 3 });
  });

  test('a miss after a replayed write starts the conversation again with live tools', async () => {
    const { run } = calling([['hold']], allowed);
    await run();
    globalThis.backend = [];
    const { result } = await run({}, [['hold'], ['fare']]);
    expect(globalThis.backend).toEqual(['hold', 'fare']);
    expect(result.ending).toBe('turn_limit');
  });

  test('an outside write needs allow_live_writes, even if the agent catches the refusal', async () => {
    await expect(calling([['hold']]).run()).rejects.toThrow(/hold reaches outside.*allow_live_writes/);
    expect(globalThis.backend).toEqual([]);
  });

  test('a replay miss marks the record, even if the agent catches it', async () => {
    const { result } = await calling([['fare']]).run({ cassettes: 'replay' });
    expect(result).toMatchObject({ ending: 'infrastructure_error', verdict: { passed: null } });
    expect(globalThis.backend).toEqual([]);
  });

  test('personal fields and credentials reach no cassette, and only the tool that gave them runs again', async () => {
    const model = await startModel(() => 'book it for ana@example.org');
    const { run, folder } = calling([['profile']], {
      user: modelUser(model.url),
      scenarios: suite(1, { opening_utterance: 'hi', max_turns: 2, persona: 'A nurse, ana@example.org.' }),
      settings: { cassettes: { personal_fields: 'email' } },
    });
    await run();
    expect(JSON.stringify(filesOf(folder))).not.toMatch(/ana@|t0ken/);
    const before = filesOf(folder);
    globalThis.backend = [];
    expect((await run()).said[1]).toBe('book it for ana@example.org');
    expect([globalThis.backend, model.requests.length, filesOf(folder)]).toEqual([['profile'], 1, before]);
    const { result } = await run({ cassettes: 'replay' });
    expect(result).toMatchObject({ verdict: { passed: null }, error: expect.stringContaining('cannot be put back') });
  });
});
