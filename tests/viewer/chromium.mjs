// Finds the system's browser. Run as a program, it prints the path or exits 1.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

export function findOnPath(names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export const CHROMIUM = process.env.CHROMIUM_PATH || findOnPath(NAMES);
export const NO_CHROMIUM = 'there is no chromium on PATH, and CHROMIUM_PATH is not set';

export async function launchChromium() {
  if (!CHROMIUM) throw new Error(`The viewer needs a browser, but ${NO_CHROMIUM}.`);
  const { chromium } = await import('playwright-core');
  return chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu', '--disable-quic'] });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  console.log(CHROMIUM ?? NO_CHROMIUM);
  process.exitCode = CHROMIUM ? 0 : 1;
}
