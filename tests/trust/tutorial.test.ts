import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { escapeRegExp } from '../../src/base/secrets.ts';
import { sparring } from '../support/cli.ts';
import { folderWith } from '../support/folders.ts';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

test('docs/validating.md does what it says', { timeout: 120_000 }, async () => {
  const page = readFileSync('docs/validating.md', 'utf8').replaceAll('8787', String(await freePort()));
  const files = [...page.matchAll(/```(?:yaml|js)\n(?:#|\/\/) (\S+)\n(.*?)```/gs)].map(([, name, text]) => [
    name,
    text,
  ]);
  const root = folderWith(Object.fromEntries(files));
  const server = spawn(process.execPath, ['stand-in.mjs'], { cwd: root, stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void server.kill());
  await once(server.stdout, 'data');

  const steps = [...page.matchAll(/```console\n(.*?)```/gs)].flatMap(([, block]) => block.split(/^\$ /m).slice(1));
  expect(steps.length).toBeGreaterThan(10);
  for (const step of steps) {
    const [line, ...shown] = step.trimEnd().split('\n');
    const [command, code = 0] = line.split('  # exits ');
    const [program, ...args] = command.split(' ');
    if (program === 'node') {
      execFileSync(process.execPath, args, { cwd: root });
      continue;
    }
    const reply = await sparring(root, ...args);
    expect(reply.code, `${command}\n${reply.stderr}`).toBe(Number(code));
    for (const text of shown) {
      expect(reply.stdout, command).toMatch(new RegExp(`^${escapeRegExp(text).replaceAll('…', '.*')}$`, 'm'));
    }
  }

  const { json } = await sparring(root, 'simulated-users', '--real', 'latest', '--json');
  expect(json).toMatchObject({ validated: false, realistic: 0, sampled: 0, lower_bound: 0 });
  expect(json.beside_real.simulated.conversations).toBe(60);
});
