import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openRun } from '../../src/index.ts';
import { bench, chatty, modelUser, scenario } from '../support/engine.ts';
import { folderWith } from '../support/folders.ts';
import { startModel } from '../support/stand-in.ts';

const scenarios = ['a', 'b'].map((id) => scenario({ id, persona: id, max_turns: 2 }));
const TURNS = 8;

const textOf = (file) => (existsSync(file) ? readFileSync(file, 'utf8') : '');
const cassettesIn = (folder) => scenarios.map(({ id }) => textOf(join(folder, `cassettes/${id}.cassette.jsonl`)));

test.each(['auto', 'record', 'no_record', 'replay'])(
  'in mode %s, a run resumes from between any two writes',
  async (mode) => {
    let era = 'old';
    const model = await startModel(({ messages }) => `${era} ${'x'.repeat(messages.length)}`);
    const { run, folder } = bench({
      user: modelUser(model.url),
      scenarios,
      agent: chatty,
      replicates: 2,
      concurrency: 1,
    });
    if (mode === 'record' || mode === 'replay') await run();
    era = 'new';

    // What a kill would leave on disk, with the number of replies that had come back by then.
    const remains = [];
    const before = model.requests.length;
    function keep() {
      const copy = folderWith();
      cpSync(folder, copy, { recursive: true });
      const stored = openRun('latest', copy);
      rmSync(join(stored.folder, 'lock'));
      remains.push({ copy, paid: model.requests.length - before });
      return stored.folder;
    }
    function onResult() {
      keep();
      const results = join(keep(), 'results.jsonl');
      writeFileSync(results, textOf(results).replace(/[^\n]*\n$/, ''));
    }
    const whole = await run({
      cassettes: mode,
      onStart: keep,
      onResult,
      onEvent: ({ type }) => type === 'user' && keep(),
    });
    const cassettes = cassettesIn(folder);

    expect(remains).toHaveLength(17);
    for (const { copy, paid } of remains) {
      for (const name of ['.sparring', 'cassettes']) rmSync(join(folder, name), { recursive: true, force: true });
      cpSync(copy, folder, { recursive: true });
      const asked = model.requests.length;
      const resumed = await run({ resume: openRun('latest', folder) });
      expect([resumed.report.status, resumed.exported, cassettesIn(folder)]).toEqual([
        'complete',
        whole.exported,
        cassettes,
      ]);
      expect(model.requests.length - asked).toBe(mode === 'replay' ? 0 : TURNS - paid);
    }
  },
);

test('replies that arrive together are each on disk before their agent sees them', async () => {
  const model = await startModel(({ messages }) => `${messages[0].content.match(/person\d+/)} ${messages.length}`);
  const wasStored = [];
  const { run, folder } = bench({
    user: modelUser(model.url),
    scenarios: Array.from({ length: 24 }, (_, index) =>
      scenario({ id: `s${index}`, persona: `person${index}`, max_turns: 3 }),
    ),
    agent(input) {
      wasStored.push(textOf(join(openRun('latest', folder).folder, 'recordings.jsonl')).includes(input.message));
      return chatty(input);
    },
    concurrency: 24,
  });
  await run();
  expect(wasStored).toEqual(Array(72).fill(true));
});
