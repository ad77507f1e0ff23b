// Peers are installed on demand, outside the repository, and kept for the next run until their pinned versions change.
import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const SOURCE = dirname(fileURLToPath(import.meta.url));
const HOME = process.env.PEERS_FOLDER ?? join(tmpdir(), `sparring-peers-${basename(homedir())}`);
const OLDEST_NODE = '22.22';

const exec = (cwd, command, ...args) => promisify(execFile)(command, args, { cwd, maxBuffer: 1 << 26 });

async function installPackages(folder) {
  if (existsSync(join(folder, 'requirements.txt'))) {
    await exec(folder, 'python3', '-m', 'venv', 'venv');
    await exec(folder, 'venv/bin/pip', 'install', '--quiet', '--requirement', 'requirements.txt');
    return;
  }
  await exec(folder, 'npm', 'install', '--ignore-scripts', '--no-audit', '--no-fund');
  if (existsSync(join(folder, 'fix-imports.sh'))) await exec(folder, 'sh', 'fix-imports.sh');
}

/** The folder in which the driver in bench/peers/NAME can run. */
async function install(name, installer = installPackages) {
  const folder = join(HOME, name);
  const pins = ['package.json', 'requirements.txt'].map((file) => join(SOURCE, name, file)).find(existsSync);
  const [wanted, stamp] = [readFileSync(pins, 'utf8'), join(folder, 'installed')];
  const isInstalled = existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted;
  mkdirSync(HOME, { recursive: true, mode: 0o700 });
  if (!isInstalled) rmSync(folder, { recursive: true, force: true });
  cpSync(join(SOURCE, name), folder, { recursive: true });
  for (const shared of ['workload.mjs', 'workload.py']) cpSync(join(SOURCE, shared), join(HOME, shared));
  if (isInstalled) return folder;
  console.error(`Installing ${name} into ${folder}`);
  await installer(folder);
  writeFileSync(stamp, wanted);
  return folder;
}

/** A Node that every peer accepts: this one, or else the one in the npm registry's `node` package. */
export async function commonNode() {
  if (process.versions.node.localeCompare(OLDEST_NODE, 'en', { numeric: true }) >= 0) return process.execPath;
  // That package fetches its binary in an install script.
  const folder = await install('node', async (cwd) => {
    await installPackages(cwd);
    await exec(join(cwd, 'node_modules/node'), 'npm', 'run', 'preinstall');
  });
  return join(folder, 'node_modules/node/bin/node');
}

/** The whole error goes to stderr, and its first line into the table. */
export function failed(name, error) {
  console.error(`${name}: ${error.message}`);
  return { name, failure: error.message.split('\n')[0] };
}

/** Those of `all` that PEERS chooses, each with its folder or why it has none. */
export async function installPeers(all) {
  const names =
    process.env.PEERS?.toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean) ?? all;
  const unknown = names.find((name) => !all.includes(name));
  if (unknown) throw new Error(`There is no peer "${unknown}". Choose from: ${all.join(', ')}.`);
  const peers = [];
  for (const name of names) {
    const notInstalled = (error) => failed(name, new Error(`it could not be installed\n${error.message}`));
    peers.push(await install(name).then((folder) => ({ name, folder }), notInstalled));
  }
  return peers;
}
