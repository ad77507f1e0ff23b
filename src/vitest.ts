import { describe, type TestContext, test } from 'vitest';
import { renderConversation, reportOnConversation } from './features/runs/index.ts';
import { paragraphs, printable } from './format/terminal.ts';
import { loadProject } from './project/load.ts';
import type { Project } from './project/project.ts';
import { withoutSecrets } from './redact/secrets.ts';
import { runSuite } from './run/execute.ts';
import type { PlanOptions } from './run/options.ts';
import { select } from './run/select.ts';
import { passedOf } from './store/result.ts';
import type { StoredRun } from './store/stored-run.ts';

export interface TestOptions extends Omit<PlanOptions, 'resume'> {
  /** The project file, its folder, or a loaded project. The default is the nearest one. */
  project?: string | Project;
}

/** Declares a test for each scenario. Await it at the top of a test file. The chosen tests share one run. */
export async function testSuite(options: TestOptions = {}): Promise<void> {
  const project = await resolveProject(options);
  const ids = select(project.suite.entries, options.selection).map(({ scenario }) => scenario.id);
  let running: Promise<StoredRun> | undefined;
  describe(options.system ?? project.systems[0]?.name ?? 'sparring', () => {
    for (const id of ids) {
      // No vitest timeout: the first test waits for the whole run, and each turn has its own timeout.
      test(id, { timeout: 0 }, async (context) => {
        running ??= runScenarios(project, selectedSiblings(context), options);
        assertPassed(await running, id);
      });
    }
  });
}

/** Declares one scenario's test. */
export function testScenario(id: string, options: Omit<TestOptions, 'selection'> = {}): void {
  test(id, { timeout: 0 }, async () => {
    const run = await runScenarios(await resolveProject(options), [id], options);
    for (const scenario of run.scenarios().keys()) assertPassed(run, scenario);
  });
}

async function resolveProject({ project }: TestOptions): Promise<Project> {
  return typeof project === 'object' ? project : loadProject(project);
}

/** A scenario that `vitest -t` leaves out must cost no model call. */
function selectedSiblings({ task }: TestContext): string[] {
  const tasks = task.suite?.tasks ?? [task];
  return tasks.filter(({ mode }) => mode !== 'skip' && mode !== 'todo').map(({ name }) => name);
}

function runScenarios(project: Project, ids: string[], options: TestOptions): Promise<StoredRun> {
  return runSuite(project, { onWarning: console.warn, ...options, selection: { ids } }, { purpose: 'vitest' });
}

/** Every replicate must pass. One that is unscored or was never run does not count as passed. */
function assertPassed(run: StoredRun, id: string): void {
  const { replicates, stopped_because } = run.manifest;
  const results = run.results().filter(({ scenario }) => scenario === id);
  const passed = results.filter(passedOf).length;
  if (passed === replicates) return;
  const hasTranscript = passed < results.length;
  const message = paragraphs(
    replicates > 1 && `${passed} of ${replicates} replicates passed.`,
    hasTranscript && renderConversation(reportOnConversation(run, id)),
    results.length < replicates && `The run stopped first: ${stopped_because}`,
    hasTranscript && `See it again with: sparring show ${run.id} ${id}`,
  );
  throw new Error(printable(withoutSecrets(message)));
}
