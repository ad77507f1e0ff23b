import { expect, test } from 'vitest';
import { openRun } from '../../src/index.ts';
import { projectWith, sparring } from '../support/cli.ts';

test('an agent in plain JavaScript that imports a package loads no compiler, and the version is stored', async () => {
  const folder = projectWith({
    'sparring.json': { scenarios: 's.json', system: { agent: './agent.mjs', simulated_user: { provider: 'rules' } } },
    's.json': [{ id: 'a', persona: 'P', opening_utterance: 'Hi', max_turns: 1, goal: { book: {} } }],
    'node_modules/@desk/words/package.json': { version: '1.2.3', exports: { './hello': { import: './hello.mjs' } } },
    'node_modules/@desk/words/hello.mjs': "export default 'Hello.';",
    'agent.mjs': `import { createRequire } from 'node:module';
      import hello from '@desk/words/hello';
      process.on('exit', () => process._rawDebug('loaded:', ...Object.keys(createRequire(import.meta.url).cache)));
      export default () => hello;`,
  });
  const { stderr } = await sparring(folder, 'run');
  expect(stderr).toMatch(/loaded:.*commander/);
  expect(stderr).not.toContain('jiti');
  expect(openRun('latest', folder).manifest.sources.agent.packages).toEqual({ '@desk/words': '1.2.3' });
});
