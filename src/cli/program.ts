import { createRequire } from 'node:module';
import type { Command } from 'commander';
import { group } from './command.ts';

type Loader = () => Promise<{ default: Command }>;

const GROUPS: Record<string, Record<string, Loader>> = {
  'Every day:': {
    run: () => import('./commands/run.ts'),
    show: () => import('./commands/show.ts'),
  },
  'The rest:': {
    runs: () => import('./commands/runs.ts'),
    cassettes: () => import('./commands/cassettes.ts'),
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
