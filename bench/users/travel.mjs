// The travel example, with its agent and scenarios unchanged and another simulated user.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse } from 'yaml';
import { loadProject, runSuite } from '../../dist/index.js';
import { BENCH, folderWith } from '../harness.mjs';
import { withEvents } from './play.mjs';

/** A copy that has the tools' recordings, so that every user meets the same fares. */
function loadTravel(user) {
  const folder = folderWith();
  cpSync(join(BENCH, '../examples/travel'), folder, {
    recursive: true,
    filter: (path) => basename(path) !== '.sparring',
  });
  const file = join(folder, 'sparring.yaml');
  const { simulated_users: _others, ...settings } = parse(readFileSync(file, 'utf8'));
  // Naming the default `stall_after` makes this another version, for which the example has no recordings.
  settings.system.simulated_user = { ...user, max_turns: 12, stall_after: 2 };
  writeFileSync(file, JSON.stringify(settings));
  return loadProject(folder);
}

export async function playTravel(user, system) {
  return withEvents(await runSuite(await loadTravel(user), { system, concurrency: 1 }));
}
