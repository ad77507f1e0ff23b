import fc from 'fast-check';
import { expect, it } from 'vitest';
import { scenarioToYaml } from '../../src/scenario/canonical.ts';
import { loadSuite } from '../../src/scenario/load.ts';
import { digest } from '../../src/util/digest.ts';
import { folderWith } from '../support/folders.ts';
import { buildSuite } from './support.ts';

const SETTINGS = { seed: 20260401, numRuns: 200 };

const awkward = fc.constantFrom(
  '01234',
  '1.10',
  'NO',
  'true',
  'null',
  '1e3',
  'a: b',
  'x #1',
  '<<',
  'a\r\nb',
  '- é',
  '~',
  'e\u0301',
  '\n\u0301',
  'cut \ud83d',
);
const anyText = fc.oneof(awkward, fc.string(), fc.string({ unit: 'grapheme' }), fc.string({ unit: 'binary-ascii' }));
const text = anyText.filter((value) => value.trim() !== '');
const key = anyText.filter((name) => !['__proto__', 'constructor', 'prototype'].includes(name));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.oneof(
      anyText,
      fc.integer(),
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      fc.boolean(),
      fc.constant(null),
    ),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(key, tie('value'), { maxKeys: 3 }),
  ),
}));
const data = fc.dictionary(key, value, { minKeys: 1, maxKeys: 3 });
const one = (fields) => fc.array(fc.record(fields), { maxLength: 1 });

const scenarios = fc.record(
  {
    id: text,
    persona: text,
    goal: fc.oneof(text, data),
    intent: text,
    facts: data,
    context: data,
    state: data,
    expect: fc.array(text, { maxLength: 2 }),
    opening_utterance: text,
    constraints: one({ state_at_turn: fc.constant(2), utterance: text, checker: text }),
    interruptions: one({ at_turn: fc.constant(3), utterance: text, resumes_goal: fc.boolean() }),
    rules: one({ when: fc.constant('a|b'), say: text, once: fc.boolean() }),
    hold_open: fc.boolean(),
    seed: fc.integer(),
    now: fc.date({ min: new Date(0), max: new Date(4e12), noInvalidDate: true }),
  },
  { requiredKeys: ['id', 'persona', 'goal', 'intent'] },
);

const entryOf = (scenario) => buildSuite([scenario]).entries[0];

function reversed(item) {
  if (Array.isArray(item)) return item.map(reversed);
  if (typeof item !== 'object' || item === null || item instanceof Date) return item;
  return Object.fromEntries(
    Object.entries(item)
      .reverse()
      .map(([name, child]) => [name, reversed(child)]),
  );
}

it('ignores key order, spelling and written defaults', () => {
  const property = fc.property(scenarios, (written) => {
    const { persona: description, goal, facts, opening_utterance: opening, ...rest } = written;
    const { scenario, digest: expected } = entryOf(written);
    expect(entryOf(reversed(written)).digest).toBe(expected);
    expect(entryOf({ ...rest, input: { persona: { description, goal, facts, opening } } }).digest).toBe(expected);
    expect(entryOf(scenario).digest).toBe(expected);
  });
  fc.assert(property, SETTINGS);
});

it('survives writing to YAML and reading back', async () => {
  const suite = buildSuite(
    fc.sample(scenarios, { ...SETTINGS, numRuns: 500 }).map((item, index) => ({ ...item, id: index })),
  );
  const yaml = suite.entries.map(({ scenario }) => scenarioToYaml(scenario)).join('---\n');
  const loaded = await loadSuite(['a.yaml'], folderWith({ 'a.yaml': yaml.replaceAll('\n', '\r\n') }));
  for (const [index, entry] of loaded.entries.entries())
    expect(entry.digest, scenarioToYaml(entry.scenario)).toBe(suite.entries[index].digest);
  expect(loaded.digest).toBe(suite.digest);
});

it('changes with any change of content', () => {
  const changes = (written) => [
    { persona: `${written.persona}x` },
    { seed: (written.seed ?? 0) + 1 },
    { hold_open: !written.hold_open },
    { facts: { ...written.facts, 'one more': 0 } },
    { interruptions: [{ at_turn: 4, utterance: 'u' }] },
    { interruptions: [{ at_turn: 4, utterance: 'u', resumes_goal: false }] },
    {},
  ];
  const property = fc.property(scenarios, (written) => {
    expect(new Set(changes(written).map((change) => entryOf({ ...written, ...change }).digest)).size).toBe(7);
  });
  fc.assert(property, SETTINGS);
});

it('covers only what was written, so that a later field cannot change it', () => {
  const written = { id: 'a', persona: 'p', goal: 'g' };
  expect(entryOf(written).digest).toBe(digest(written));
  expect(scenarioToYaml(entryOf(written).scenario)).toBe('id: a\npersona: p\ngoal: g\n');
});

it('gives a suite one digest in any order', () => {
  const [a, b] = ['a', 'b'].map((id) => ({ id, persona: 'p', goal: 'g' }));
  expect(buildSuite([a, b]).digest).toBe(buildSuite([b, a]).digest);
  expect(buildSuite([a, b]).digest).not.toBe(buildSuite([a]).digest);
});
