// Records written by hand, with what no adapter or simulated user writes yet.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scrubRecords } from '../../src/features/derive/scrub.ts';
import { drawSample, ratingItems } from '../../src/features/labels/index.ts';
import { findDivergence } from '../../src/features/metrics/index.ts';
import { exportRun, fork, importRun, mergeRuns, openRun, rescore } from '../../src/index.ts';
import { transcriptAsData, turnQuoted } from '../../src/judge/transcript.ts';
import { RunWriter } from '../../src/store/run-writer.ts';
import { sparring } from '../support/cli.ts';
import { bench, chatty, scenario } from '../support/engine.ts';

const buttons = [{ text: 'Yes', value: 'y' }, { text: 'No' }];
const EVENTS = [
  { type: 'user', turn: 1, text: 'no signal', source: 'rule', act: { kind: 'pursue' }, span_ms: [0, 1] },
  {
    type: 'agent',
    turn: 1,
    text: 'Sorry.\nRestart it?\nYes | No',
    parts: [
      { type: 'text', text: 'Sorry.' },
      { type: 'text', text: 'Restart it?' },
      { type: 'buttons', buttons },
    ],
    span_ms: [1, 9],
    ms: 8,
  },
  {
    type: 'tool',
    turn: 1,
    by: 'user',
    id: 'call_7',
    name: 'restart_router',
    args: { hard: true },
    result: { lights: 'green' },
    source: 'fixture',
    changes: [{ op: 'add', path: ['online'], value: true }],
  },
  { type: 'user', turn: 2, text: 'Yes', parts: [{ type: 'press', ...buttons[0] }], source: 'rule' },
  { type: 'agent', turn: 2, text: '', parts: [{ type: 'silence' }] },
  { type: 'user', turn: 3, visit: 2, text: 'any news?', source: 'rule' },
  {
    type: 'tool',
    turn: 3,
    visit: 2,
    by: 'agent',
    name: 'get_line',
    args: {},
    result: {},
    source: 'fixture',
    read_only: true,
  },
  {
    type: 'agent',
    turn: 3,
    visit: 2,
    text: 'Your line: fixed',
    parts: [{ type: 'card', title: 'Your line', text: 'fixed' }],
  },
];
const recordOf = (events, id = 'trip') => ({ scenario: id, replicate: 0, id: 'c', events, ending: 'user_left' });

/** Runs the scenarios, and gives a way to store that run again with these events in every conversation. */
async function prepare({ scenarios = [scenario()], ...setup } = {}) {
  const { folder, load, run } = bench({ scenarios, agent: chatty, ...setup });
  function store({ stored }, events) {
    const { id: _id, created: _created, ...manifest } = stored.manifest;
    const writer = RunWriter.create(folder, manifest, stored.scenarios().values());
    for (const { scenario, verdict } of stored.results()) writer.add(recordOf(events, scenario), { verdict });
    return writer.finish();
  }
  return { folder, project: await load(), run, store };
}

const eventsIn = (run, index = 0) => run.conversation(run.results()[index]).events;

test("a user's call meets no goal and breaks no check, but changes the state", async () => {
  const checks = `export const sawCalls = ({ toolCalls }) => ({ outcome: 'fail', reason: toolCalls.map(({ name }) => name).join() });`;
  const constraints = [
    { id: 'hands-off', checker: { name: 'never_call', tool: 'restart_router' } },
    { id: 'calls', checker: 'sawCalls' },
  ];
  const { project, run, store } = await prepare({
    files: {
      'checks.mjs': checks,
      'tools.mjs': 'export const state = { online: false }; export default { restart_router: { apply: () => 1 } };',
    },
    scenarios: [
      scenario({ id: 'call', goal: { restart_router: {} }, constraints }),
      scenario({ id: 'state', goal: { state: { online: true }, '*': [] } }),
    ],
  });
  const played = await run();
  const verdictsFor = async (events) =>
    (await rescore(project, store(played, events))).results().map(({ verdict }) => verdict);
  const [call, state] = await verdictsFor(EVENTS);
  expect(call).toMatchObject({ goal: { outcome: 'fail' }, checks: [{ outcome: 'pass' }, { reason: 'get_line' }] });
  expect(state.passed).toBe(true);
  const [byAgent] = await verdictsFor(EVENTS.with(2, { ...EVENTS[2], by: 'agent' }));
  expect(byAgent).toMatchObject({ goal: { outcome: 'pass' }, checks: [{ outcome: 'fail' }, {}] });
});

test("neither a judge nor derive is given a user's call", () => {
  expect(transcriptAsData(EVENTS)).not.toContain('restart_router');
  expect(transcriptAsData(EVENTS)).toContain('{"customer":"any news?","visit":2}');
  expect(turnQuoted('lights green', EVENTS)).toBeUndefined();
  const [{ events }] = scrubRecords([recordOf(EVENTS)], 'salt', new Set());
  expect(events.flatMap(({ name, parts, act }) => name ?? parts ?? act ?? [])).toEqual(['get_line']);
});

test("show and a rater's sheet say whose call it was", async () => {
  const { folder, run, store } = await prepare();
  const stored = store(await run(), EVENTS);
  const { stdout } = await sparring(folder, 'show', stored.id, 'trip');
  for (const shown of [
    'the user calls restart_router(',
    '2 messages, buttons: Yes | No',
    'silent on purpose',
    'visit 2',
  ]) {
    expect(stdout).toContain(shown);
  }
  const [{ conversation }] = ratingItems(folder, drawSample(stored, 'passed', 1)).items;
  expect(conversation.find(({ text }) => text.includes('restart_router')).speaker).toBe('user');
});

test('every field survives storing, merging and rescoring', async () => {
  const { project, run, store } = await prepare({ scenarios: [scenario({ id: 'a' }), scenario({ id: 'b' })] });
  const shards = [];
  for (const index of [1, 2]) shards.push(store(await run({ selection: { shard: { index, count: 2 } } }), EVENTS));
  const rescored = await rescore(project, mergeRuns(project, shards));
  expect([eventsIn(rescored), eventsIn(rescored, 1)]).toEqual([EVENTS, EVENTS]);
});

test("export keeps a user's call out of the messages, and import gives back parts, visits and callers", async () => {
  const { folder, run, store } = await prepare();
  const [exported] = exportRun(store(await run(), EVENTS));
  expect(JSON.stringify(exported.messages)).not.toContain('restart_router');
  expect(JSON.stringify(exported)).not.toMatch(/"ms"|span_ms|call_7|"source"/);
  writeFileSync(join(folder, 'out.jsonl'), JSON.stringify(exported));
  await importRun([join(folder, 'out.jsonl')], { root: folder });
  const shape = (events) =>
    events.map(({ type, turn, visit, by, text, parts, name, result }) => ({
      type,
      turn,
      visit,
      by,
      text,
      parts,
      name,
      result,
    }));
  expect(shape(eventsIn(openRun('latest', folder)))).toEqual(shape(EVENTS));
});

test('exported events that were damaged are reported, and the messages are read instead', async () => {
  const { folder, run, store } = await prepare();
  const [exported] = exportRun(store(await run(), EVENTS));
  exported.events[7].turn = 1e9;
  writeFileSync(join(folder, 'out.jsonl'), JSON.stringify(exported));
  expect((await sparring(folder, 'runs', 'import', 'out.jsonl')).stdout).toContain(
    'exported events in an unknown shape',
  );
  expect(eventsIn(openRun('latest', folder)).at(-1).turn).toBe(3);
});

test('masking reaches into parts and acts, and leaves their form and the times alone', async () => {
  const { run, store } = await prepare({
    settings: { cassettes: { personal_fields: ['email', 'text', 'type', 'kind', 'pin'] } },
  });
  const [email, token] = ['ann@example.com', 'tok-9f8e7d6c5b4a'];
  const events = [
    { type: 'user', turn: 1, text: 'hi', source: 'rule', act: { kind: 'accept', values: { email, pin: 4711 } } },
    {
      type: 'agent',
      turn: 1,
      text: 'Sign in',
      parts: [
        { type: 'card', title: email, buttons: [{ text: 'Sign in', value: token }] },
        { type: 'data', data: { access_token: token } },
      ],
      span_ms: [0, 4711],
      ms: 4711,
    },
  ];
  const stored = store(await run(), events);
  expect(readFileSync(join(stored.folder, 'conversations.jsonl'), 'utf8')).not.toContain(token);
  expect(eventsIn(stored)).toEqual(events);
  const shown = stored.publishable(stored.results()[0]).events;
  expect(JSON.stringify([shown, ...exportRun(stored)])).not.toMatch(/ann@|tok-9/);
  expect(shown).toMatchObject([
    { act: { kind: 'accept' } },
    { ms: 4711, span_ms: [0, 4711], parts: [{ type: 'card', buttons: [{ text: 'Sign in' }] }, { type: 'data' }] },
  ]);
});

const changed = (index, fields) => EVENTS.with(index, { ...EVENTS[index], ...fields });

test.each([
  ['times', changed(1, { span_ms: [5, 900], ms: 895 }), undefined],
  ["a call's id", changed(2, { id: 'call_8' }), undefined],
  ['a button', changed(1, { parts: [{ type: 'buttons', buttons: [{ text: 'Yes', value: 'n' }] }] }), 'agent'],
  ["a user's call", changed(2, { args: {} }), 'user'],
  ['the caller', changed(2, { by: 'agent' }), 'user'],
  ['a visit', changed(5, { visit: undefined }), 'user'],
])('with a change of %s, comparisons and label ids agree on whether it is the same', async (_, events, source) => {
  expect(findDivergence(EVENTS, events)?.source).toBe(source);
  const ids = [];
  for (const given of [EVENTS, events]) {
    const { run, store } = await prepare();
    ids.push(drawSample(store(await run(), given), 'passed', 1).items[0].id);
  }
  expect(ids[0] === ids[1]).toBe(source === undefined);
});

test('a fork is refused before any call', async () => {
  const { project, run, store } = await prepare();
  const forking = fork(project, store(await run(), EVENTS), 'trip', { turn: 2, agent: chatty });
  await expect(forking).rejects.toThrow('which a fork cannot repeat');
});

test.each([
  { result: 'Blocked by policy', as_told: true },
  { outcome_unknown: true },
  { result: { fare: 120 }, read_only: true },
  { result: { charged: 40 }, error: 'Timed out.' },
  { error: 'It waits for approval.', no_result: 'not_run' },
])('an export and an import keep a call with %j', async (fields) => {
  const { folder, run, store } = await prepare();
  const call = { type: 'tool', turn: 1, by: 'agent', name: 'refund', args: {}, source: 'reported', ...fields };
  const events = [{ type: 'user', turn: 1, text: 'hi', source: 'rule' }, call, { type: 'agent', turn: 1, text: 'Hm.' }];
  const [exported] = exportRun(store(await run(), events));
  writeFileSync(join(folder, 'out.jsonl'), JSON.stringify(exported));
  await importRun([join(folder, 'out.jsonl')], { root: folder });
  expect(eventsIn(openRun('latest', folder))[1]).toMatchObject(call);
});
