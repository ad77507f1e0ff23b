import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { rescore } from '../../src/index.ts';
import { bench, chatty, modelUser, scenario } from '../support/engine.ts';
import { startModel, startServer } from '../support/stand-in.ts';

const turns = (max_turns, fields) => [scenario({ opening_utterance: 'hi', max_turns, ...fields })];

test('both branches replay from a cassette that keeps both sides of a conflict', async () => {
  const model = await startModel((_, count) => `sampled words ${count}`);
  const { run, folder } = bench({ user: modelUser(model.url), scenarios: turns(4) });
  const file = join(folder, 'cassettes/trip.cassette.jsonl');
  // They share the first two answers, so two of the user's turns have one key and two replies.
  const agents = ['ours', 'theirs'].map(
    (name) => (input) => (input.messages.length < 5 ? chatty(input) : `${name} ${chatty(input)}`),
  );
  const [said, sides] = [[], []];
  for (const agent of agents) {
    said.push((await run({ agent })).said);
    sides.push(readFileSync(file, 'utf8'));
    rmSync(file);
  }
  writeFileSync(file, sides.join(''));
  // A later recording must not drop either side.
  await run({ agent: () => 'Something else.' });
  const calls = model.requests.length;
  for (const cassettes of ['replay', 'auto']) {
    for (const [index, agent] of agents.entries()) expect((await run({ agent, cassettes })).said).toEqual(said[index]);
  }
  expect(model.requests).toHaveLength(calls);
});

describe('what the provider reports', () => {
  async function provider(reported) {
    const { origin } = await startServer((body, response, { url }) => {
      const text =
        body.response_format || url.includes('generateContent')
          ? '{"reason":"no","met":false}'
          : ['which flight', 'and the price', 'do book it', 'is it done'][body.messages?.length % 4 || 0];
      const { model, fingerprint: system_fingerprint } = reported;
      const bodies = {
        openai: { model, system_fingerprint, choices: [{ message: { content: text }, finish_reason: 'stop' }] },
        anthropic: {
          type: 'message',
          id: 'm',
          model,
          content: [{ type: 'text', text }],
          stop_reason: 'end_turn',
          usage: { input_tokens: 1, output_tokens: 1 },
        },
        google: {
          modelVersion: model,
          candidates: [{ content: { role: 'model', parts: [{ text }] }, finishReason: 'STOP' }],
        },
      };
      const api = url.endsWith('/messages') ? 'anthropic' : url.includes('generateContent') ? 'google' : 'openai';
      response.setHeader('content-type', 'application/json').end(JSON.stringify(bodies[api]));
    });
    return `${origin}/v1`;
  }

  test('is stored on recordings and in the run, its replay and its rescore', async () => {
    const reported = { model: 'm-2026-01', fingerprint: 'fp_1' };
    const url = await provider(reported);
    const { run, load, folder } = bench({
      user: modelUser(url),
      scenarios: turns(2, { goal: 'The trip is booked.' }),
      system: { model: { ...modelUser(url), system_prompt: 'Help.' } },
    });
    const { stored } = await run();
    const expected = { agent: [reported], user: [reported], goal_check: [reported] };
    expect(stored.manifest.reported_models).toEqual(expected);
    expect(readFileSync(join(folder, 'cassettes/trip.cassette.jsonl'), 'utf8')).toContain(JSON.stringify(reported));
    expect((await rescore(await load(), stored)).manifest.reported_models).toEqual(expected);
  });

  test.each(['anthropic', 'google'])('is read from %s', async (name) => {
    vi.stubEnv('TEST_PROVIDER_KEY', 'unused');
    const user = modelUser(await provider({ model: 'm-001' }), { provider: name, api_key_env: 'TEST_PROVIDER_KEY' });
    const { stored } = await bench({ user, scenarios: turns(2), agent: chatty }).run();
    vi.unstubAllEnvs();
    expect(stored.manifest.reported_models).toEqual({ user: [{ model: 'm-001' }] });
  });

  test.each([
    [{ model: 'm-2026-06' }, /user's reported model moved.*m-2026-01 and m-2026-06/],
    [{ fingerprint: 'fp_2' }, /user's reported fingerprint moved.*fp_1 and fp_2/],
  ])('is said to have moved between a recording and a live call: %j', async (change, message) => {
    const reported = { model: 'm-2026-01', fingerprint: 'fp_1' };
    const onWarning = vi.fn();
    const { run } = bench({ user: modelUser(await provider(reported)), scenarios: turns(3), agent: chatty, onWarning });
    await run();
    Object.assign(reported, change);
    expect((await run()).stored.manifest.reported_models.user).toEqual([{ model: 'm-2026-01', fingerprint: 'fp_1' }]);
    expect(onWarning).not.toHaveBeenCalled();
    await run({ agent: (input) => `all new ${chatty(input)}`, cassettes: 'no_record' });
    expect(onWarning).toHaveBeenCalledWith(expect.stringMatching(message));
    onWarning.mockClear();
    await run({ agent: (input) => (input.messages.length < 3 ? chatty(input) : `new ${chatty(input)}`) });
    expect(onWarning).toHaveBeenCalledWith(expect.stringMatching(message));
  });
});
