import { execFile } from 'node:child_process';
import { projectFileIn } from '../../config/project-file.ts';
import { agentChanges } from '../../features/gate/freshness.ts';
import { baselineFor, decideRelease, type GateReport } from '../../features/gate/gate.ts';
import { loadRelease } from '../../features/gate/read-release.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { builtFile } from '../page.ts';
import type { RunCache } from './run-cache.ts';

const MAX_GATE_MS = 60_000;

/** Decides as `sparring gate` does. `base` stands in for the release file's own baseline. */
export async function decideGate(cache: RunCache, run: StoredRun, base?: string): Promise<GateReport> {
  const release = await loadRelease(run.root);
  const baseline = baselineFor(run.root, release, base && cache.base(base));
  const project = cache.projectFile ?? projectFileIn(run.root);
  const report = decideRelease(run, release, baseline, project ? await agentChanges(run) : []);
  // A change to the project can only take a PASS away, so no other decision is worth running its code for.
  if (!project || report.decision !== 'PASS') return report;
  const against = base ? ['--baseline', cache.baselines().get(base) ?? base] : [];
  const outdated = await outdatedByCli([run.id, '--project', project, ...against]);
  return outdated.length > 0 ? decideRelease(run, release, baseline, outdated) : report;
}

/** In a process of its own, because the viewer outlives edits to the project, and Node imports a module only once. */
function outdatedByCli(args: string[]): Promise<string[]> {
  const options = { timeout: MAX_GATE_MS, killSignal: 'SIGKILL', maxBuffer: Infinity } as const;
  return new Promise((resolve) => {
    execFile(process.execPath, [builtFile('cli.js'), 'gate', '--json', ...args], options, (_error, stdout) => {
      const unchecked = ['it could not be checked (sparring gate says why)'];
      try {
        resolve(JSON.parse(stdout).outdated ?? unchecked);
      } catch {
        resolve(unchecked);
      }
    });
  });
}
