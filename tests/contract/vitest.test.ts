import { execFile } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { projectWith, sparring } from '../support/cli.ts';
import { startModel } from '../support/stand-in.ts';

function vitest(cwd, ...args) {
  const command = [
    resolve('node_modules/vitest/vitest.mjs'),
    'run',
    '--reporter=json',
    '--outputFile=out.json',
    ...args,
  ];
  return new Promise((done) => execFile(process.execPath, command, { cwd }, done)).then(() => {
    const [file] = JSON.parse(readFileSync(join(cwd, 'out.json'), 'utf8')).testResults;
    return file.assertionResults.map(({ title, status, failureMessages }) => [title, status, failureMessages.join()]);
  });
}

test("scenarios become tests that share the CLI's cassettes, and a failure shows its transcript", async () => {
  const { url, requests } = await startModel(() => 'when do you open');
  const wanting = (id, details) => ({
    id,
    persona: id,
    intent: 'Ask.',
    goal: { checker: { name: 'must_state', details } },
  });
  const folder = projectWith({
    'sparring.yaml': {
      scenarios: 'scenarios.json',
      system: {
        agent: 'agent.mjs',
        simulated_user: { provider: 'openai_compatible', base_url: url, model: 'm', max_turns: 1 },
      },
    },
    'scenarios.json': [wanting('desk-hours', 'nine'), wanting('desk-price', 'euros'), wanting('left-out', 'nine')],
    'agent.mjs': "export default () => 'We open at nine.';",
    'desk.test.mjs': `import { testScenario, testSuite } from 'sparring/vitest';
      await testSuite();
      testScenario('desk-price', { agent: () => 'Ten euros.' });`,
  });
  symlinkSync(resolve('node_modules/vitest'), join(folder, 'node_modules/vitest'), 'junction');

  expect(await vitest(folder, '-t', 'desk-')).toEqual([
    ['desk-hours', 'passed', ''],
    ['desk-price', 'failed', expect.stringMatching(/when do you open[\s\S]+We open at nine[\s\S]+never stated euros/)],
    ['left-out', 'skipped', ''],
    ['desk-price', 'passed', ''],
  ]);
  const { json } = await sparring(folder, 'run', '--scenario', 'desk-*', '--replay', '--json');
  expect([json.cassette.user.hits, requests.length]).toEqual([2, 2]);
});
