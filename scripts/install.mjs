// Lets `npm start` and `npm test` work in a fresh clone. With --sdks it also installs what tests/frameworks runs against.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

function installUnless(path, command, cwd = '.') {
  if (!existsSync(`${cwd}/${path}`)) execSync(command, { cwd, stdio: 'inherit' });
}

const NPM = 'npm ci --no-audit --no-fund --loglevel=error';

installUnless('node_modules/esbuild', NPM);
if (process.argv.includes('--sdks')) {
  installUnless('node_modules/.package-lock.json', NPM, 'tests/frameworks');
  installUnless(
    '.venv/bin/uvicorn',
    'python3 -m venv .venv && .venv/bin/pip install -q -r requirements.txt',
    'tests/frameworks',
  );
}
