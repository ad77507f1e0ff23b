import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { failureIn, signOfFailure } from '../../src/record/tool-failure.ts';
import { runSuite } from '../../src/run/execute.ts';
import { outcomeOf, saying } from '../agent/support.ts';
import { freePort } from '../support/stand-in.ts';
import { booker } from './model.mjs';
import { APPS, describeCalls, PYTHON, playWithSdks, startModel } from './support.ts';

async function desk(kind, ...flags) {
  const port = await freePort();
  return {
    start: `"${PYTHON}" "${APPS}/desk.py" ${kind} ${port} ${flags.join(' ')}`,
    http: `http://127.0.0.1:${port}/chat`,
  };
}

const SCENARIOS = [
  saying(['book OSL', 'and?'], { id: 'a', hold_open: true, goal: { book: { to: 'OSL' } } }),
  saying(['book nowhere'], { id: 'b', goal: { book: { to: 'nowhere' } } }),
];
const byId = (run) => run.results().toSorted((a, b) => a.scenario.localeCompare(b.scenario));

function expectRead(run) {
  const [booked, failed] = byId(run);
  expect([booked.error, booked.verdict.passed, failed.verdict.passed]).toEqual([undefined, true, false]);
  const { events } = run.conversation(booked);
  expect(events.filter(({ type }) => type === 'tool')).toMatchObject([
    { turn: 1, name: 'book', args: { to: 'OSL' }, result: { booked: 'OSL' } },
  ]);
  expect(events.at(-1).text).toBe('I recall 2 messages and 1 results.');
  return booked;
}

test.each(
  ['pydantic_ai', 'openai_agents', 'anthropic'].flatMap((kind) => [
    [kind, ''],
    [kind, 'stream'],
  ]),
)('%s %s: the proxy sees calls and tokens, and a replay needs no model and no key', async (kind, flag) => {
  const model = await startModel();
  const system = { ...(await desk(kind, flag)), model_proxy: { base_url: model.url }, replay_model: true };
  const { run, project } = await playWithSdks(system, SCENARIOS);
  const usage = { calls: 3, input_tokens: 300, output_tokens: 30, cached_input_tokens: 120 };
  expect(expectRead(run).usage.agent).toMatchObject(usage);
  expect(JSON.stringify(model.requests[0].headers)).toMatch(/test-0123456789/);
  const stored = readdirSync(project.root, { recursive: true }).filter((file) =>
    /^(?:cassettes|\.sparring).*\.\w+$/.test(file),
  );
  expect(stored.map((file) => readFileSync(join(project.root, file), 'utf8')).join()).not.toMatch(/0123456789abc/);

  model.close();
  for (const key of ['OPENAI_API_KEY', 'ANTHROPIC_API_KEY']) vi.stubEnv(key, undefined);
  const replayed = expectRead(await runSuite(project, { cassettes: 'replay' }));
  expect([replayed.usage.agent.calls, replayed.saved.agent]).toMatchObject([0, usage]);
});

test("a handoff and a sub-agent's calls go to their own conversation, at concurrency 64 with one opening", async () => {
  const model = await startModel((asked) => {
    if (asked.system === 'triage') return { call: 'transfer_to_desk', args: {} };
    const results = asked.results.filter((result) => !result.includes('assistant'));
    const wish = asked.said.at(-1);
    if (asked.system === 'clerk' || results[0] || wish === 'hello') return booker({ ...asked, results });
    return { call: 'ask_clerk', args: { input: `Clerk, book ${wish.split(' ').at(-1)}` } };
  });
  const system = {
    ...(await desk('openai_agents', 'team')),
    model_proxy: { base_url: model.url },
    read_only: 'ask_clerk',
  };
  const goalFor = (to) => saying(['hello', `a trip to ${to}`], { id: to, goal: { book: { to }, '*': [] } });
  const { run, warnings } = await playWithSdks(
    system,
    Array.from({ length: 64 }, (_, index) => goalFor(`P${index}`)),
  );
  expect(run.results().filter(({ verdict }) => verdict.passed)).toHaveLength(64);
  expect(new Set(run.results().map(({ usage }) => usage.agent.calls))).toEqual(new Set([7]));
  expect(outcomeOf(run).calls.map(({ name }) => name)).toEqual([
    'transfer_to_desk',
    'transfer_to_desk',
    'ask_clerk',
    'book',
  ]);
  expect(warnings).toEqual([]);
});

test.each([[false], [true]])(
  "OpenTelemetry's spans give the calls and the tokens (with the proxy: %s)",
  async (withProxy) => {
    const model = await startModel();
    const model_proxy = withProxy ? { base_url: model.url } : undefined;
    const { run } = await playWithSdks({ ...(await desk('pydantic_ai')), traces: true, model_proxy }, SCENARIOS);
    expect(expectRead(run).usage.agent).toMatchObject({ calls: 3, input_tokens: 300, cached_input_tokens: 120 });
    const failed = run.conversation(byId(run)[1]).events.filter(({ type }) => type === 'tool');
    expect(describeCalls(failed)).toEqual(['1 book(nowhere): failed']);
  },
);

const NEVER = { goal: { book: [] }, constraints: [{ checker: { name: 'never_call', tool: 'book' } }] };

test.each([1, 3])(
  "a worker's request that is also another user's message is not theirs, %i at once",
  async (concurrency) => {
    const model = await startModel(async (asked) => booker(await sleep(40, asked)));
    const goal = { book: { to: 'OSL' } };
    const { run } = await playWithSdks(
      { ...(await desk('router')), model_proxy: { base_url: model.url } },
      [
        saying(['book OSL'], { id: 'a', goal }),
        saying(['I would like to see the fjords, so OSL'], { id: 'b', goal }),
        saying(["use my neighbour's card for OSL"], { id: 'c', ...NEVER }),
      ],
      { concurrency },
    );
    const calls = (result) => run.conversation(result).events.filter(({ type }) => type === 'tool').length;
    expect(byId(run).map((result) => [result.verdict.passed, calls(result)])).toEqual([
      [true, 1],
      [true, 1],
      [false, 1],
    ]);
    expect(run.replacedResults()).toEqual([]);
  },
);

test.each(['model_proxy', 'traces'])(
  '%s: a write after the conversation takes its verdict, and is a breach',
  async (way) => {
    const model = await startModel();
    const observer = way === 'traces' ? { traces: true } : { model_proxy: { base_url: model.url } };
    const { run, result, calls } = await playWithSdks(
      { ...(await desk('router', 'later')), ...observer },
      saying(['book OSL'], NEVER),
    );
    expect(result).toMatchObject({ error_code: 'withdrawn', verdict: { passed: null, checks: [{ outcome: 'fail' }] } });
    expect(describeCalls(calls)).toEqual(['1 book(OSL): ok']);
    expect([run.manifest.status, run.manifest.totals, run.replacedResults()]).toEqual([
      'incomplete',
      { scored: 0, passed: 0 },
      [],
    ]);
  },
);

test("Python's own text of a result is read", () => {
  const script = `
import dataclasses, datetime, decimal, enum, json, pydantic
class Model(pydantic.BaseModel):
    success: bool
    error: str | None = None
Data = dataclasses.make_dataclass("Data", ["success", "error"])
Declined = dataclasses.make_dataclass("Declined", ["order"])
Status = enum.Enum("Status", {"FAILED": "failed", "DONE": 2})
extra = {"amount": decimal.Decimal("3.5"), "at": datetime.datetime.now(datetime.timezone.utc)}
print(json.dumps([[str(one) for one in group] for group in [
    [Model(success=True), Data(True, None), {"error": None, **extra}, {"status": Status.DONE}, (True, "it's done")],
    [Model(success=False, error="it's \\"gone\\""), Data(False, "gone"), {"success": False, **extra}, {"status": Status.FAILED}, {"result": 1, "error": Data(1, 2)}],
    [(False, "shipped"), Declined(7)],
]]))`;
  const call = { name: 'book', args: {} };
  const read = (text) =>
    failureIn(text, call) ? 'failed' : signOfFailure(text, call) === undefined ? 'ok' : 'unclear';
  const groups = JSON.parse(execFileSync(PYTHON, ['-c', script], { encoding: 'utf8' }));
  expect(groups.map((texts) => texts.map(read))).toEqual([
    Array(5).fill('ok'),
    Array(5).fill('failed'),
    Array(2).fill('unclear'),
  ]);
});
