import { expect, test } from 'vitest';
import { isPolite, isQuestion } from '../../../src/check/text/manner.ts';
import { besideReal } from '../../../src/features/simulated-users/index.ts';
import { renderRealTrafficComparison } from '../../../src/features/simulated-users/render.ts';
import { WritingTally } from '../../../src/features/simulated-users/writing.ts';
import { chatty, play, scenario } from '../../support/engine.ts';
import { agent, importLog, jsonLines, user } from '../import/support.ts';

const LOG = jsonLines([
  { messages: [user('can you find my parcel'), agent('Which one?'), user('7'), agent('It is in Leeds.')] },
  { messages: [user('Please cancel it.'), agent('Which order do you mean?'), user('the one that I placed on Monday')] },
]);

test('scripted lines are counted apart from what the simulator wrote', async () => {
  const opening_utterance = 'Could you please book me a flight to Oslo?';
  const { stored } = await play({ scenarios: [scenario({ opening_utterance, max_turns: 3 })], agent: chatty });
  const report = besideReal(stored, (await importLog(LOG)).run);
  expect(report.simulated).toMatchObject({
    playedBy: 'rules',
    messagesPerConversation: { median: 3 },
    messages: { count: 2, words: { median: 2 }, veryShort: 1, questions: 0, polite: 0, variety: null },
    scripted: { count: 1, words: { median: 9 }, questions: 1, polite: 1 },
    truncated: 1,
  });
  expect(report.real).toMatchObject({
    playedBy: null,
    messages: { words: { median: 4, mean: 4, p90: 7 }, wordsAfterOpening: { count: 2 }, veryShort: 0.5, polite: 0.25 },
    scripted: { count: 0, words: { median: null }, questions: null },
    answerWords: { median: 4 },
    truncated: 0.5,
  });
  const [ours, theirs] = [report.simulated, report.real].map(({ messages }) => messages.words.histogram);
  expect(ours.map(({ from, to }) => [from, to])).toEqual(theirs.map(({ from, to }) => [from, to]));
  expect(theirs.map(({ count }) => count)).toEqual([1, 1, 1, 1, 0, 0, 0, 0, 0]);
  const text = renderRealTrafficComparison(report);
  expect(text).toMatch(/Words +2 \(2\) +4 \(7\) +9 \(9\)/);
  expect(text).toMatch(/Ended turn_limit +100% +not recorded/);
  expect(renderRealTrafficComparison(besideReal(stored, stored))).toContain('are not people');
});

test('a repeat is a longer message sent again within one conversation', async () => {
  const messages = ['where is my parcel', 'yes', 'yes', 'where is my parcel'].flatMap((text) => [
    user(text),
    agent('?'),
  ]);
  const { run } = await importLog(
    jsonLines([
      { id: 'a', messages },
      { id: 'b', messages },
    ]),
  );
  expect(besideReal(run, run).real.messages.repeats).toBe(0.25);
});

test('variety does not fall as the sample grows', () => {
  const ratioOf = (words) => {
    const tally = new WritingTally();
    for (let index = 0; index < words; index++) tally.add({ text: `w${index % 40}`, turn: 1 }, false);
    return tally.writing().variety;
  };
  expect([99, 100, 50_000].map(ratioOf)).toEqual([null, 0.4, 0.4]);
});

test('questions and courtesy are found without a question mark, and in Japanese', () => {
  const questions = ['how much is it', 'ok. can i pay later', 'いくらですか。', '何時？'];
  expect([...questions, 'what a day', 'do it', 'will do', '静かです'].filter(isQuestion)).toEqual(questions);
  const polite = ['thx', 'Yes please', 'ありがとう'];
  expect([...polite, 'pleased to hear', 'Thanksgiving', '申请退款'].filter(isPolite)).toEqual(polite);
});

test('Japanese is counted in words, though it has no spaces', async () => {
  const { run } = await importLog([user('明日の朝に東京から大阪へ行く電車を予約したいです。'), agent('はい')]);
  expect(besideReal(run, run).real.messages.words.median).toBeGreaterThan(8);
});
