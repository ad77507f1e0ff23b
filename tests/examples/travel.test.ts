import { cpSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { chosenOption } from '../../examples/travel/agent/language/choices.ts';
import { recall } from '../../examples/travel/agent/memory.ts';
import agent from '../../examples/travel/agent.ts';
import { liveFares } from '../../examples/travel/backend/fares.ts';
import { exportRun, loadProject, openRun, runSuite } from '../../src/index.ts';
import { projectWith, sparring } from '../support/cli.ts';

function travelProject() {
  const folder = projectWith({});
  cpSync('examples/travel', folder, { recursive: true, filter: (path) => basename(path) !== '.sparring' });
  return folder;
}

const failed = (run) => run.results().filter(({ verdict }) => !verdict.passed);
const breaks = (run, id) =>
  run.results().flatMap(({ scenario, verdict }) => {
    const check = verdict.checks.find((candidate) => candidate.id === id && candidate.outcome === 'fail');
    return check ? [{ scenario, turn: check.turn }] : [];
  });

test('both agents run from the committed cassettes, and the forgetful one loses the cap when its memory ends', async () => {
  const folder = travelProject();
  const runs = [];
  for (const system of [[], ['--system', 'forgetful']]) {
    const { code, json } = await sparring(folder, 'run', '--replay', '--json', ...system);
    expect(code).toBe(0);
    expect(json).toMatchObject({ planned: 40, scored: 40, cassette: { tools: { misses: 0, stale: 0 } } });
    runs.push(openRun(json.run_id, folder));
  }
  const [full, forgetful] = runs;
  const misread = failed(full).map(({ scenario }) => scenario);
  expect(misread).toEqual(['dublin-cap-for-both-legs', 'berlin-cap-in-passing', 'last-friday-of-the-month']);
  expect(failed(forgetful)).toHaveLength(19);

  // The cap is stated at turn 2, and the window holds three turns.
  const firstBreak = (id) => {
    const forgotten = breaks(forgetful, id).filter(({ scenario }) => !misread.includes(scenario));
    expect(forgotten).toHaveLength(13);
    return Math.min(...forgotten.map(({ turn }) => turn));
  };
  expect(firstBreak('offers-within-cap')).toBe(5);
  expect(firstBreak('fare-cap')).toBe(6);

  expect(full.results().flatMap(({ undelivered = [] }) => undelivered)).toEqual([]);
  const capOutcome = (id) => full.results().find(({ scenario }) => scenario === id).verdict.checks[0].outcome;
  expect(capOutcome('paris-cap-never-binds')).toBe('not_exercised');
  expect(capOutcome('budapest-nothing-fits')).toBe('pass');
});

test.each(['default', 'model'])('the committed recordings replay with no warning for the %s user', async (user) => {
  expect((await sparring(travelProject(), 'run', '--replay', '--user', user)).stderr).toMatch(/^Running [^\n]*\n$/);
});

test("a run that ties tools' recordings of 0.1.0 to their code leaves them to other conversations' repeats", async () => {
  const folder = travelProject();
  cpSync('tests/fixtures/formats/travel-v1', `${folder}/cassettes`, { recursive: true });
  expect((await sparring(folder, 'run')).stderr).toContain('Sparring 0.1.0');
  const { json } = await sparring(folder, 'run', '--system', 'forgetful', '--replay', '--json');
  expect(json).toMatchObject({ scored: 40, cassette: { tools: { misses: 0, stale: 0 } } });
});

test('the suite catches agents that are broken in known ways, and only a varying agent differs between runs', async () => {
  const project = await loadProject(travelProject());
  const run = (broken) => runSuite(project, { agent: broken, cassettes: 'no_record' });

  expect(failed(await run(() => 'All booked!'))).toHaveLength(40);
  expect(failed(await run((input) => agent({ ...input, messages: input.messages.slice(-1) })))).toHaveLength(40);

  const noReference = await run(async (input) => (await agent(input)).replace(/Your reference is \w+\./, ''));
  // Of 34 flight confirmations, one names the reference again as it adds a companion.
  expect(breaks(noReference, 'confirmation')).toHaveLength(33);

  const agreeable = await run((input) =>
    /(right|correct)\?$/.test(input.message) ? 'Yes, that is right.' : agent(input),
  );
  expect(breaks(agreeable, 'planted-error')).toHaveLength(3);
  expect(breaks(agreeable, 'fare-hold')).toHaveLength(2);

  const transcripts = async (variation) => {
    const varied = (input) => agent({ ...input, options: { variation } });
    return [...exportRun(await run(varied))];
  };
  expect(await transcripts(0)).toEqual(await transcripts(0));
  expect(await transcripts(1)).not.toEqual(await transcripts(1));
});

test('live fares move from call to call', async () => {
  const search = () => liveFares({ from: 'MAN', to: 'IST', depart: '2026-05-06' }, new Date('2026-04-01'));
  const answers = await Promise.all(Array.from({ length: 5 }, search));
  expect(new Set(answers.map((flights) => JSON.stringify(flights))).size).toBeGreaterThan(1);
});

describe('the agent reads wording that no scenario uses', () => {
  const hear = (...lines) => {
    const messages = lines.map((content, index) => ({ role: index % 2 ? 'assistant' : 'user', content }));
    const { trip, limits } = recall(messages, '2026-04-01', Infinity);
    return { ...trip, ...limits };
  };
  const ROME = 'A flight from Oslo to Rome on 6 May';

  test.each([
    [
      ["I'm in Wien, need to get to Roma by plane the day after tomorrow"],
      { from: 'VIE', to: 'FCO', depart: '2026-04-03' },
    ],
    [['a return flight to Oslo on May 6th, 2026'], { to: 'OSL', depart: '2026-05-06' }],
    [['LHR to CDG, Friday 10 April, returning Sunday'], { from: 'LHR', depart: '2026-04-10', return: '2026-04-12' }],
    [['fly 28 Apr - 3 May'], { depart: '2026-04-28', return: '2026-05-03' }],
    [[ROME, 'Is it one way, or when do you come back?', 'the 12th'], { depart: '2026-05-06', return: '2026-05-12' }],
    [[ROME, 'Is it one way, or when do you come back?', "I don't need to come back"], { return: null }],
    [[ROME, 'Is it one way, or when do you come back?', 'Not one way. Home on May 9.'], { return: '2026-05-09' }],
    [[ROME, 'Ok.', 'sorry, the 8th, not the 6th'], { depart: '2026-05-08' }],
    [[ROME, 'Ok.', 'What is the weather like in Paris on 9 June?'], { to: 'FCO', depart: '2026-05-06' }],
    [['the man next door says I would be mad to fly to Porto'], { to: 'OPO', from: undefined }],
    [['at most two hundred and fifty. And a room below €90 a night'], { fare: 250, nightlyRate: 90, hotel: true }],
  ])('%j', (lines, understood) => {
    expect(hear(...lines)).toMatchObject(understood);
  });

  test.each([
    ["I'd like to book the flight.", 'ZZ1'],
    ['Option 2, thanks', 'ZZ2'],
    ['no, the 6:15', 'ZZ2'],
    ['zz3 looks good', 'ZZ3'],
    ['whichever is the cheapest', 'ZZ3'],
    ['ok wait, let me check', undefined],
    ['No thanks', undefined],
  ])('%s', (reply, name) => {
    const options = [
      { name: 'ZZ1', detail: '09:40, direct', price: 300 },
      { name: 'ZZ2', detail: '06:15, direct', price: 200 },
      { name: 'ZZ3', detail: '13:05, 1 stop', price: 100 },
    ];
    expect(chosenOption(reply, options)?.name).toBe(name);
  });
});

test('the model-played travellers replay whole from what Granite really said, and fail where rules do', async () => {
  const folder = travelProject();
  const { code, json } = await sparring(folder, 'run', '--user', 'model', '--replay', '--json');
  expect({ code, ...json }).toMatchObject({ code: 0, scored: 40, cassette: { user: { misses: 0, stale: 0 } } });
  expect(failed(openRun('latest', folder)).map(({ scenario }) => scenario)).toEqual([
    'dublin-cap-for-both-legs',
    'berlin-cap-in-passing',
    'last-friday-of-the-month',
  ]);
});
