import { execFile } from 'node:child_process';
import { projectFileIn } from '../../config/project-file.ts';
import type { JsonOutput } from '../../format/json.ts';
import { InputError } from '../../util/errors.ts';
import { builtFile } from '../built-file.ts';
import type { RunCache } from './run-cache.ts';

const MAX_MS = 60_000;

export function findProject({ projectFile, root }: RunCache): string | undefined {
  return projectFile ?? projectFileIn(root);
}

/**
 * What a command that loads the project prints with `--json`. It runs in a child process, because the viewer outlives
 * edits to the project and Node imports a module only once.
 */
export function askCli<Report>(cache: RunCache, command: string[], args: string[] = []): Promise<JsonOutput<Report>> {
  const all = [builtFile('cli.js'), ...command, '--json', `--project=${findProject(cache) ?? cache.root}`, ...args];
  const options = { timeout: MAX_MS, killSignal: 'SIGKILL', maxBuffer: Infinity } as const;
  return new Promise((resolve, reject) => {
    execFile(process.execPath, all, options, (failure, stdout) => {
      try {
        const answer = JSON.parse(stdout);
        if (typeof answer.error === 'string') reject(new InputError(answer.error));
        else resolve(answer);
      } catch {
        const what = failure?.killed ? `took over ${MAX_MS / 1000} s` : 'ended with no answer';
        reject(new InputError(`sparring ${command.join(' ')} ${what}. Run it in a terminal to see why.`));
      }
    });
  });
}
