import { cpSync, existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { projectWith, sparring } from '../support/cli.ts';
import { folderWith, writeFiles } from '../support/folders.ts';
import { freePort } from '../support/stand-in.ts';
import { CHROMIUM } from '../viewer/chromium.mjs';
import { PYTHON, startModel } from './support.ts';

const PATH = dirname(PYTHON) + delimiter + process.env.PATH;

function copyOf(example, folder = folderWith()) {
  cpSync(join('examples', example), folder, { recursive: true });
  return folder;
}

function withSdks(folder) {
  symlinkSync(resolve('tests/frameworks/node_modules'), join(folder, 'node_modules'), 'junction');
  return folder;
}

function orderDesk({ said, results }) {
  const [number] = /\d{4}/.exec(said.at(-1)) ?? [];
  if (results[0] || !number) return results[0] ? 'That is done.' : 'What is the order number?';
  return { call: said[0].includes('cancel') ? 'cancel_order' : 'get_order', args: { number: Number(number) } };
}

function cardDesk({ said, results }) {
  if (results[0]) return 'Your card is blocked.';
  return { call: 'block_card', args: { ending: /\d{4}/.exec(said[0])?.[0] ?? '9035' } };
}

test('the FastAPI example passes, replays with no model, and fails once its app cancels nothing', async () => {
  const model = await startModel(orderDesk);
  const folder = copyOf('fastapi');
  const env = { PATH, MODEL_URL: model.url, PORT: String(await freePort()) };
  const run = async (...flags) => (await sparring(folder, 'run', '--json', ...flags, env)).json.completion;
  expect(await run()).toMatchObject({ passed: 3, of: 3 });
  const paid = model.requests.length;
  expect(await run('--replay')).toMatchObject({ passed: 3, of: 3 });
  expect(model.requests).toHaveLength(paid);

  const app = readFileSync(join(folder, 'app.py'), 'utf8');
  expect(app).not.toMatch(/sparring/i);
  writeFiles(folder, { 'app.py': app.replace('as connection, connection:', 'as connection:') });
  expect(await run()).toMatchObject({ passed: 1, of: 3 });
});

test('the LangGraph example passes', async () => {
  await startModel(cardDesk);
  const { json, stderr } = await sparring(withSdks(copyOf('langgraph')), 'run', '--json');
  expect(json.completion, stderr).toMatchObject({ passed: 2, of: 2 });
});

test.skipIf(!CHROMIUM)('the chat widget is driven in a browser, and its answers are read whole', async () => {
  const folder = copyOf('chat-widget', projectWith());
  symlinkSync(resolve('node_modules/playwright-core'), join(folder, 'node_modules/playwright-core'), 'junction');
  expect((await sparring(folder, 'run', '--json', { CHROMIUM_PATH: CHROMIUM })).json.completion).toMatchObject({
    passed: 1,
  });
  expect((await sparring(folder, 'show', 'latest', 'where-is-my-parcel')).stdout).toMatch(
    /One moment.\s+Parcel 88213 arrives on Friday/,
  );
});

describe('init finds the agent in its folder', () => {
  async function init(folder, ...flags) {
    rmSync(join(folder, 'sparring.yaml'), { force: true });
    const { code, stderr } = await sparring(folder, 'init', '--yes', ...flags, { PATH });
    const file = join(folder, 'sparring.yaml');
    return { code, stderr, system: existsSync(file) && parse(readFileSync(file, 'utf8')).system };
  }

  test('a FastAPI app, with its route, its fields and its provider', async () => {
    const model = await startModel(orderDesk);
    const { code, stderr, system } = await init(copyOf('fastapi'));
    expect([code, system], stderr).toMatchObject([
      0,
      {
        start: 'python3 -m uvicorn app:app --port 8731',
        http: { url: 'http://127.0.0.1:8731/chat', body: { session_id: '{conversation_id}', text: '{message}' } },
        model_proxy: { base_url: model.url },
      },
    ]);
  });

  test('the fields of a FastAPI route that is named', async () => {
    await startModel(orderDesk);
    const port = await freePort();
    const flags = ['--start', `python3 -m uvicorn app:app --port ${port}`, '--http', `http://127.0.0.1:${port}/chat`];
    const { code, stderr, system } = await init(copyOf('fastapi'), ...flags);
    expect([code, system.http.body], stderr).toMatchObject([0, { session_id: '{conversation_id}', text: '{message}' }]);
  });

  test('an app that does not start is bad input, and nothing is written', async () => {
    const folder = folderWith({ 'main.py': 'import no_such_module\napp = FastAPI()\n' });
    expect(await init(folder)).toEqual({ code: 2, stderr: expect.stringMatching(/no_such_module/), system: false });
  });

  test("a framework's agent, and exit 1 when its turn fails", async () => {
    await startModel(() => ({ status: 400, error: { message: 'context length exceeded' } }));
    expect(await init(withSdks(copyOf('langgraph')))).toMatchObject({ code: 1, system: { agent: 'graph.mjs:graph' } });
  });

  const script = `import json, sys
for line in sys.stdin:
    print(json.dumps({"conversation_id": json.loads(line)["conversation_id"], "text": "Hello."}))`;

  test('a program that reads turns', async () => {
    expect(await init(folderWith({ 'desk.py': script }))).toMatchObject({
      code: 0,
      system: { command: 'python3 desk.py' },
    });
  });

  test('one of several is not guessed', async () => {
    const route = 'export const POST = () => result.toUIMessageStreamResponse();';
    const { code, stderr } = await init(folderWith({ 'desk.py': script, 'app/api/chat/route.ts': route }));
    expect([code, stderr]).toEqual([
      2,
      expect.stringMatching(/next dev.*api\/chat --format ai_sdk.*--command "python3 desk.py"/s),
    ]);
  });
});
