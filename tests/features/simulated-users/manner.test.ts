import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { besideReal, openRun } from '../../../src/index.ts';
import { sparring } from '../../support/cli.ts';
import { modelUser, scenario } from '../../support/engine.ts';
import { folderWith, writeFiles } from '../../support/folders.ts';
import { startModel } from '../../support/stand-in.ts';

const log = (lines) =>
  Array.from({ length: 20 }, () =>
    JSON.stringify({ messages: lines.map((content, at) => ({ role: at % 2 ? 'assistant' : 'user', content })) }),
  ).join('\n');
const PEOPLE = [
  'can you book my zebra trip?',
  'Sorry, I cannot.',
  'ugh, try again',
  'For Monday?',
  'no, i said friday',
  'Done.',
  'maybe',
  'Bye.',
];
const FORMAL = ['Please book it.', 'Ok.', 'Yes, Thank You.', 'Done.'];

async function imported(...logs) {
  const folder = folderWith(Object.fromEntries(logs.map((lines, at) => [`${at}.jsonl`, log(lines)])));
  const ids = [];
  for (const at of logs.keys())
    ids.push((await sparring(folder, 'runs', 'import', `${at}.jsonl`, '--json')).json.run_id);
  return { folder, ids };
}

test('--real measures what users do, and how well the two sides can be told apart', async () => {
  const { folder, ids } = await imported(FORMAL, PEOPLE);
  const { real, separation } = besideReal(...ids.map((id) => openRun(id, folder)));
  expect(real.behaviour).toEqual({
    pushback: 0.25,
    uncertainty: 0.25,
    frontLoading: expect.closeTo(9 / 14),
    afterErrors: { count: 20, complains: 1, triesAnotherWay: 1 },
  });
  expect(separation).toEqual({
    simulatedFromReal: expect.closeTo(1),
    realFromReal: expect.closeTo(0.5),
  });
});

test("--fit writes figures and no words, replaces no other file, and directs the user's messages", async () => {
  const { folder } = await imported(PEOPLE);
  expect((await sparring(folder, 'simulated-users', '--fit', 'latest')).code).toBe(0);
  const written = readFileSync(join(folder, 'manner.yaml'), 'utf8');
  expect(written).toMatch(/opening_words: \[6, 6.*\nlater_words: \[1, .*4\]\nquestions: 0.25\npolite: 0\n/);
  expect(written).not.toContain('zebra');
  expect((await sparring(folder, 'simulated-users', '--fit', 'latest', '--out', '0.jsonl')).code).toBe(2);

  const model = await startModel(() => 'book it');
  const simulated_user = modelUser(model.url, { manner: 'manner.yaml', max_turns: 1 });
  writeFiles(folder, {
    'sparring.yaml': { scenarios: 's.json', system: { agent: './a.mjs', simulated_user } },
    's.json': [scenario()],
    'a.mjs': 'export default () => "ok"',
  });
  await sparring(folder, 'run', '--replicates', '20');
  const notes = model.requests.map(({ body }) => body.messages.at(-1).content);
  expect(notes.every((note) => /Do not say please.*at least 6 words/s.test(note))).toBe(true);
  expect(new Set(notes.map((note) => note.includes('as a question'))).size).toBe(2);
});
