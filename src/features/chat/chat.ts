import { fileStore, memoryStore } from '../../cassette/store.ts';
import type { Project } from '../../project/project.ts';
import { resolveFacts } from '../../record/record.ts';
import { runSuite } from '../../run/execute.ts';
import type { RunOptions } from '../../run/options.ts';
import { blankScenario } from '../../run/scoring/logs.ts';
import { select } from '../../run/select.ts';
import { scenarioDigest } from '../../scenario/canonical.ts';
import type { SuiteEntry } from '../../scenario/scenario.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import type { Hooks } from '../../tools/tool.ts';
import { InputError } from '../../util/errors.ts';
import type { JsonObject } from '../../util/json.ts';
import { hasGoal, keepToolRecordings } from '../pin/index.ts';
import { type Person, personAsUser } from './person.ts';

/** The scenario with this id, or without one a stand-in that asks for nothing. */
export function chatEntry({ suite }: Project, id: string | undefined): SuiteEntry {
  if (id === undefined) {
    const scenario = { ...blankScenario('chat'), persona: 'A person at the keyboard.' };
    return { scenario, digest: scenarioDigest(scenario), file: '' };
  }
  const [entry, ...others] = select(suite.entries, { ids: [id] });
  if (!entry || others.length > 0) throw new InputError(`${others.length + 1} scenarios match "${id}". Name one.`);
  return entry;
}

export interface ChatOptions extends RunOptions {
  /** Gets all that a scenario's user knows, which is settled only once the setup hook has run. */
  onBrief(facts: JsonObject): void;
}

/** Holds one conversation with a person as its user, and stores it as a run that is never `latest`. */
export async function chat(
  project: Project,
  entry: SuiteEntry,
  person: Person,
  options: ChatOptions,
): Promise<StoredRun> {
  const { suite, settings, hooks } = project;
  const isFree = !hasGoal(entry.scenario);
  const setup: Hooks['setup'] = async (environment) => {
    const added = await hooks.setup?.(environment);
    options.onBrief(resolveFacts(entry.scenario, Object(added)));
    return added;
  };
  const alone: Project = {
    ...project,
    hooks: isFree ? hooks : { ...hooks, setup },
    suite: { ...suite, entries: [entry] },
    // Nobody has asked for a verdict on a free chat, so it is not worth a judge's calls.
    settings: isFree ? { ...settings, rubrics: [] } : settings,
  };
  const { id } = entry.scenario;
  const cassetteStore = memoryStore(() => (isFree ? [] : fileStore(project.cassetteFolder).read(id)));
  const run = await runSuite(alone, options, {
    purpose: 'chat',
    cassetteStore,
    replicates: 1,
    middleware: (given) => [personAsUser(person), ...given],
  });
  keepToolRecordings(run, id, cassetteStore.read(id));
  return run;
}
