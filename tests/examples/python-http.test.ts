import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { play, saying } from '../agent/support.ts';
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

const ONE_AT_A_TIME = `
import time
from http.server import *
class Slow(BaseHTTPRequestHandler):
    served = 0
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(0.005)
        Slow.served += 1
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"%d" % Slow.served)
server = HTTPServer(("127.0.0.1", 0), Slow)
print(server.server_port, flush=True)
server.serve_forever()`;

test.skipIf(!hasPython)('a server with room for five connections loses no turn, and gets none twice', async () => {
  const server = spawn('python3', ['-c', ONE_AT_A_TIME], { stdio: ['ignore', 'pipe', 'ignore'] });
  onTestFinished(() => void server.kill());
  const http = `http://127.0.0.1:${String(await once(server.stdout, 'data')).trim()}`;
  const { run } = await play({ http, timeout_seconds: 30 }, saying(['hello']), { replicates: 200 });
  expect(new Set(run.results().map(({ error, ending }) => error ?? ending))).toEqual(new Set(['turn_limit']));
  expect(await (await fetch(http, { method: 'POST', body: '{}' })).text()).toBe('201');
});
