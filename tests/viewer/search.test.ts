import { expect, test } from 'vitest';
import { findMatches, parseTerms } from '../../src/viewer/data/terms.ts';
import { createViews, openSubject } from '../../src/viewer/data/views.ts';
import { bench, scenario } from '../support/engine.ts';

const call = (args, result = {}) => [{ name: 'book', args, result }];
const ANSWERS = {
  oslo: { text: 'I’m booking the **early** flight.', toolCalls: call({ from: 'MAN', to: 'OSL', nights: 12 }) },
  manchester: { text: 'Via İstanbul at 09:40.', toolCalls: call({ to: 'MAN', nights: 1 }, { reference: 'K7Q' }) },
  nested: { text: 'Note: Straße :)', toolCalls: call({ leg: { to: 'Manaus' }, names: ['Ana Sá', 'Bo "B" Li'] }) },
  talk: { text: 'A man flew to: MAN, or "to":"MAN". がっこう', toolCalls: call({}, { to: 'MAN' }) },
};

test('a search finds what the page prints, however it is typed', async () => {
  const { folder, run } = bench({
    scenarios: Object.keys(ANSWERS).map((id) => scenario({ id, context: { id }, max_turns: 1 })),
  });
  await run({ agent: ({ context }) => ANSWERS[context.id] });
  const views = createViews(openSubject({ root: folder }));
  const expected = {
    '"to":"MAN"': 'manchester',
    '"to": "MAN",': 'manchester',
    '“to”:“man”': 'manchester',
    'to: OSL': 'oslo',
    'to:osl': 'oslo',
    '{"from":"MAN","to":"OSL","nights":12}': 'oslo',
    'book({"to":"MAN","nights":1})': 'manchester',
    'nights: 1': 'manchester',
    '"leg":{"to":"Manaus"}': 'nested',
    '"names":["Ana Sá","Bo \\"B\\" Li"]': 'nested',
    'names: sa': 'nested',
    'to: LIS': '',
    'reference: K7Q': 'manchester',
    'note: strasse': 'nested',
    '"to: MAN"': 'talk',
    '09:40': 'manchester',
    ':)': 'nested',
    istanbul: 'manchester',
    ISTANBUL: 'manchester',
    "i'm": 'oslo',
    '“the early flight”': 'oslo',
    がっこう: 'talk',
    かっこう: '',
    '(.*': '',
  };
  const found = (q) => views.conversations({ run: 'latest', q }).rows.map((row) => row.scenario);
  expect(Object.fromEntries(Object.keys(expected).map((q) => [q, found(q).join()]))).toEqual(expected);
});

test('a match is placed in the text as it was written, whatever folding does to its length', () => {
  const text = 'ﬁne İİ Straße, cafe\u0301 😀 end';
  const matches = findMatches(text, parseTerms('strasse café end fine'));
  expect(matches.map(([from, to]) => text.slice(from, to))).toEqual(['ﬁne', 'Straße', 'cafe\u0301', 'end']);
});
