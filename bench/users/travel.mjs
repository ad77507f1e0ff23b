// The travel example, with its agent and scenarios unchanged and another simulated user.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse } from 'yaml';
import { audit, loadProject, runSuite } from '../../dist/index.js';
import { BENCH, folderWith } from '../harness.mjs';
import { sample, withEvents } from './play.mjs';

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

/** How often each of `audit`'s faults is caught, beside the example's own rule-played user. */
export async function auditTravel(user, { count, offset }) {
  const project = await loadTravel(user);
  const selection = { ids: sample(project.suite.entries, count, offset).map(({ scenario }) => scenario.id) };
  const { simulated_user: rules } = parse(readFileSync(join(BENCH, '../examples/travel/sparring.yaml'), 'utf8')).system;
  const [ours, byRules] = [
    await audit(project, { selection, concurrency: 1 }),
    await audit(await loadTravel(rules), { selection }),
  ];
  const describe = ({ caught, missed, unscored }) => `${caught} of ${caught + missed + unscored}`;
  return ours.faults.map((one, at) => ({
    fault: one.fault,
    caught: describe(one),
    'by rules': describe(byRules.faults[at]),
  }));
}

export async function playTravel(user, system) {
  return withEvents(await runSuite(await loadTravel(user), { system, concurrency: 1 }));
}
