import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { afterEach, expect, test, vi } from 'vitest';
import { readCassette } from '../../src/cassette/file.ts';
import { readSamples } from '../../src/features/labels/samples.ts';
import { readRatings } from '../../src/features/labels/settlements.ts';
import { readLabels, readNotes } from '../../src/features/labels/store.ts';
import { readNoiseFloors } from '../../src/features/noise/file.ts';
import { readStoredPolicy } from '../../src/features/policy/map.ts';
import { exportRun, listRuns, loadProject, openRun, runSuite } from '../../src/index.ts';
import { readBaseline } from '../../src/store/baseline.ts';
import { readStamped } from '../../src/util/stamped-file.ts';
import { sparring } from '../support/cli.ts';
import { frozenProject } from './frozen.ts';

// A stand-in gave the models' replies, and a script made up the labels. `state/` has the key of the sealed password.
const NAME = 'release-0.2';

afterEach(() => vi.unstubAllEnvs());

function open() {
  const folder = frozenProject(NAME);
  vi.stubEnv('XDG_STATE_HOME', join(folder, 'state'));
  const text = (...path) => readFileSync(join(folder, ...path), 'utf8');
  const json = (...path) => {
    const { format: _format, version: _version, ...content } = JSON.parse(text(...path));
    return content;
  };
  const lines = (...path) =>
    text(...path)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  const ids = readdirSync(join(folder, '.sparring/runs')).sort();
  return { folder, json, lines, ids, main: ids[0] };
}

const textsOf = (pattern) =>
  globSync(pattern, { dot: true })
    .map((file) => readFileSync(file, 'utf8'))
    .join('\n');

test('every stored format has a frozen sample of its present version', () => {
  const found = (text, pattern) =>
    new Set(Array.from(text.matchAll(pattern), ([, name, version]) => `${name} ${version}`));
  const frozen = found(textsOf('tests/fixtures/formats/**'), /"format": ?"(sparring-[\w-]+)",\s*"version": ?(\d+)/g);
  const written = found(textsOf('src/**/*.ts'), /format: '(sparring-[\w-]+)', version: (\d+)/g);
  expect([...frozen]).toEqual(expect.arrayContaining([...written]));
  expect(written).toContain('sparring-run 2');
});

test('each run gives all that its files hold', () => {
  const { folder, json, lines, ids } = open();
  const kinds = new Set();
  for (const id of ids) {
    const run = openRun(id, folder);
    const at = ['.sparring/runs', id];
    expect(run.manifest).toMatchObject(json(...at, 'run.json'));
    const results = lines(...at, 'results.jsonl');
    const records = lines(...at, 'conversations.jsonl');
    expect(run.results()).toHaveLength(results.length);
    for (const result of run.results()) {
      const isSame = ({ scenario }) => scenario === result.scenario;
      expect(result).toMatchObject(results.find(isSame));
      expect(run.storedConversation(result)).toMatchObject(records.find(isSame));
      for (const { type, by, source, parts = [], ...rest } of run.conversation(result).events)
        for (const kind of [type, by && `by ${by}`, source, ...parts.map((part) => part.type), ...Object.keys(rest)])
          kinds.add(kind);
    }
    if (!run.manifest.imported_from) {
      const stored = lines(...at, 'scenarios.jsonl');
      expect([...run.scenarios().values()]).toMatchObject(stored);
    }
  }
  const wanted = `observation, goal_check, by user, scripted, rule, generated, person, logged, fixture, recorded, replayed,
    reported, buttons, card, silence, press, data, act, visit, fault, left_out, span_ms, outcome_unknown`;
  expect([...kinds]).toEqual(expect.arrayContaining(wanted.split(/,\s+/)));
});

test('a run exports as it did, and its sealed password is put back only for whoever has the key', () => {
  const { folder, lines, main } = open();
  // A line that had no events may gain them.
  const frozen = lines('exported.jsonl');
  const exported = [...exportRun(openRun(main, folder))];
  expect(exported).toEqual(frozen.map((line, at) => ({ events: exported[at].events, ...line })));
  const password = () => {
    const run = openRun(main, folder);
    const { events } = run.conversation(run.results().find(({ scenario }) => scenario === 'secret'));
    return events.find(({ name }) => name === 'login').args.password;
  };
  expect(password()).toBe('made-up-4417');
  vi.stubEnv('XDG_STATE_HOME', join(folder, 'elsewhere'));
  expect(password()).toBe('[secret]');
});

test('each committed file gives all that it holds', () => {
  const { folder, json, lines } = open();
  const { baseline: _tie, ...measurements } = json('baselines/desk.measurements');
  expect(readBaseline(join(folder, 'baselines/desk.json'))).toMatchObject({
    ...json('baselines/desk.json'),
    measurements,
  });
  expect(readNoiseFloors(folder)).toMatchObject([json('noise/desk.json')]);
  expect(readStoredPolicy(folder)).toMatchObject(json('.sparring-policy.json'));
  expect(readStamped(join(folder, 'more', readdirSync(join(folder, 'more'))[0])).isEdited).toBe(false);

  const entries = (...path) => lines(...path).slice(1);
  expect([...readLabels(folder).values()]).toMatchObject(entries('labels/labels.jsonl'));
  expect([...readNotes(folder).values()]).toMatchObject(entries('labels/notes.jsonl'));
  expect([...readRatings(folder).settlements.values()]).toMatchObject(entries('labels/settlements.jsonl'));
  const samples = readdirSync(join(folder, 'labels/samples')).sort();
  const stored = samples.map((name) => {
    const [{ format: _format, version: _version, ...header }, ...items] = lines('labels/samples', name);
    return { ...header, items };
  });
  expect(readSamples(folder)).toMatchObject(stored);

  const cassettes = readdirSync(join(folder, 'cassettes'));
  const recordings = cassettes.flatMap((name) => readCassette(join(folder, 'cassettes', name)));
  expect(recordings).toEqual(cassettes.flatMap((name) => entries('cassettes', name)));
  expect(new Set(recordings.map(({ kind }) => kind))).toEqual(
    new Set(['user', 'goal_check', 'judge', 'tools', 'agent']),
  );
});

test('the commands tie the baseline, its measurements, the noise floor and the labels to their run', async () => {
  const { folder, main } = open();
  const { json: comparison } = await sparring(folder, 'compare', 'baselines/desk.json', main, '--json');
  expect(comparison).toMatchObject({
    comparable: true,
    pairs: 8,
    flipped: [],
    breaches: [],
    noise_floor: { scenarios: 0 },
  });
  expect(comparison.cost.base).toEqual(comparison.cost.candidate);
  const { stdout } = await sparring(folder, 'labels', 'status');
  expect(stdout).toMatch(/8 of 8 by 2 raters[\s\S]+made-up-c/);
  for (const { id } of listRuns(folder)) expect((await sparring(folder, 'show', id)).stdout).toContain(id);
});

test("the recordings of a tool and of the agent's model replay", async () => {
  const project = await loadProject(frozenProject(NAME));
  const replayed = async (system) => {
    const run = await runSuite(project, { system, cassettes: 'replay', selection: { ids: ['fee'] } });
    return run.conversation(run.results()[0]).events.find(({ type }) => type === 'agent');
  };
  const answer = { text: 'Gladly. It costs $5.', replayed: true };
  expect([await replayed('desk'), await replayed('prompted')]).toMatchObject([answer, answer]);
});
