import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { sparring } from '../support/cli.ts';
import { folderWith } from '../support/folders.ts';

const hasPython = spawnSync('python3', ['-c', 'import sys; assert sys.version_info >= (3, 10)']).status === 0;

test.skipIf(!hasPython)('the Python desk is judged on its own state and on its MCP calls', async () => {
  const folder = folderWith();
  cpSync('examples/python-http', folder, { recursive: true });
  const server = spawn('python3', ['server.py', '0'], { cwd: folder, stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void server.kill());
  const DESK_URL = String(await once(server.stdout, 'data')).trim();

  const { json, stderr } = await sparring(folder, 'run', '--replicates', '3', '--json', { DESK_URL });
  expect(json.completion, stderr).toMatchObject({ passed: 9, of: 9 });
  const { stdout } = await sparring(folder, 'show', 'latest', 'someone-is-waiting');
  expect(stdout).toMatch(
    /How can I help\?[\s\S]+waiting_list\(\{"title":"Piranesi"\}\) → \{"waiting":3\}[\s\S]+due on 2026-04-02/,
  );
});
