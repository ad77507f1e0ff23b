import { createRequire } from 'node:module';
import type { Command } from 'commander';
import { group } from '../command/command.ts';

/** Gets the arguments after the command's name. */
type Loader = (args: readonly string[]) => Promise<{ default: Command }>;

const GROUPS: Record<string, Record<string, Loader>> = {
  'Every day:': {
    init: () => import('../features/init/command.ts'),
    run: () => import('./run/command.ts'),
    show: () => import('../features/runs/show-command.ts'),
    compare: () => import('../features/compare/command.ts'),
    view: () => import('../viewer/command.ts'),
  },
  'Evidence:': {
    noise: () => import('../features/noise/command.ts'),
    plan: () => import('../features/plan/command.ts'),
    gate: () => import('../features/gate/command.ts'),
    labels: () => import('../features/labels/command.ts'),
    'simulated-users': () => import('../features/simulated-users/command.ts'),
    audit: () => import('../features/audit/command.ts'),
  },
  'Other commands:': {
    chat: () => import('../features/chat/command.ts'),
    fork: () => import('../features/fork/command.ts'),
    scenarios: withSubcommands(
      group('scenarios', 'Check scenarios, and make more of them', 'scenarios lint', 'scenarios vary'),
      {
        lint: () => import('../features/lint/command.ts'),
        vary: () => import('../features/vary/command.ts'),
        derive: () => import('../features/derive/command.ts'),
        generate: () => import('../features/generate/command.ts'),
        import: () => import('../features/scenario-import/command.ts'),
        pin: () => import('../features/pin/command.ts'),
      },
    ),
    runs: withSubcommands(group('runs', 'Work with stored runs', 'runs list', 'runs export latest'), {
      list: () => import('../features/runs/list-command.ts'),
      import: () => import('../features/import/command.ts'),
      export: () => import('../features/runs/export-command.ts'),
      rescore: () => import('../features/runs/rescore-command.ts'),
      merge: () => import('../features/shards/command.ts'),
    }),
    cassettes: () => import('../features/cassettes/command.ts'),
    worker: () => import('../features/queue/command.ts'),
  },
};

/** Loads only the command that is asked for, or all of them for help and for a misspelt name. */
export async function programFor([asked = '', ...rest]: readonly string[]): Promise<Command> {
  const { version } = createRequire(import.meta.url)('sparring/package.json');
  const program = group('sparring', 'Test a conversational agent against simulated users.', 'init', 'run', 'compare');
  const isKnown = Object.values(GROUPS).some((commands) => Object.hasOwn(commands, asked));
  for (const [heading, commands] of Object.entries(GROUPS)) {
    for (const [name, load] of Object.entries(commands)) {
      if (!isKnown || name === asked) program.addCommand((await load(rest)).default.helpGroup(heading));
    }
  }
  return program.version(version).helpCommand(false);
}

function withSubcommands(parent: Command, loaders: Record<string, Loader>): Loader {
  return async ([asked = '', ...rest]) => {
    for (const [name, load] of Object.entries(loaders)) {
      if (name === asked || !Object.hasOwn(loaders, asked)) parent.addCommand((await load(rest)).default);
    }
    return { default: parent };
  };
}
