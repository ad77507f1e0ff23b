import { createRequire } from 'node:module';
import type { Command } from 'commander';
import { group } from './command.ts';

type Loader = () => Promise<{ default: Command }>;

const GROUPS: Record<string, Record<string, Loader>> = {
  'Every day:': {
    init: () => import('./commands/init.ts'),
    run: () => import('./commands/run.ts'),
    show: () => import('./commands/show.ts'),
    compare: () => import('./commands/compare.ts'),
    view: () => import('./commands/view.ts'),
  },
  'Evidence:': {
    noise: () => import('./commands/noise.ts'),
    plan: () => import('./commands/plan.ts'),
    gate: () => import('./commands/gate.ts'),
    labels: () => import('./commands/labels.ts'),
    'simulated-users': () => import('./commands/simulated-users.ts'),
    audit: () => import('./commands/audit.ts'),
  },
  'The rest:': {
    fork: () => import('./commands/fork.ts'),
    scenarios: () => import('./commands/scenarios.ts'),
    runs: () => import('./commands/runs.ts'),
    cassettes: () => import('./commands/cassettes.ts'),
    worker: () => import('./commands/worker.ts'),
  },
};

/** Loads only the command that is asked for, or all of them for help and for a misspelt name. */
export async function programFor([asked = '']: readonly string[]): Promise<Command> {
  const { version } = createRequire(import.meta.url)('sparring/package.json');
  const program = group('sparring', 'Test a conversational agent against simulated users.', 'init', 'run', 'compare');
  const isKnown = Object.values(GROUPS).some((commands) => Object.hasOwn(commands, asked));
  for (const [heading, commands] of Object.entries(GROUPS)) {
    for (const [name, load] of Object.entries(commands)) {
      if (!isKnown || name === asked) program.addCommand((await load()).default.helpGroup(heading));
    }
  }
  return program.version(version).helpCommand(false);
}
