import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { sparring } from '../../support/cli.ts';
import { folderWith } from '../../support/folders.ts';
import { blocksOf, follow } from '../../support/pages.ts';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

test('docs/validating.md does what it says', { timeout: 120_000 }, async () => {
  const page = readFileSync('docs/validating.md', 'utf8').replaceAll('8787', String(await freePort()));
  const blocks = blocksOf(page);
  const root = folderWith({ 'stand-in.mjs': blocks.find(({ file }) => file === 'stand-in.mjs').content });
  const server = spawn(process.execPath, ['stand-in.mjs'], { cwd: root, stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void server.kill());
  await once(server.stdout, 'data');

  expect(await follow(blocks, root)).toBeGreaterThan(10);

  const { json } = await sparring(root, 'simulated-users', '--real', 'latest', '--json');
  expect(json).toMatchObject({ validated: false, realistic: 0, sampled: 0, lower_bound: 0 });
  expect(json.beside_real.simulated.conversations).toBe(60);
});
