import { resolve } from 'node:path';
import { readCapabilities } from '../../agent/config.ts';
import { projectFileIn } from '../../config/project-file.ts';
import type { ModelConfig } from '../../model/config.ts';
import { loadEnvironment } from '../../project/environment.ts';
import { openModule, readTools, readUndoes } from '../../project/modules.ts';
import type { Settings } from '../../project/schema.ts';
import { readSettings } from '../../project/settings.ts';
import { loadSuite } from '../../scenario/load.ts';
import type { Tools } from '../../tools/tool.ts';
import { goalModelOf } from '../../user/simulator.ts';
import { InputError } from '../../util/errors.ts';
import { inProject } from '../../util/project-scope.ts';
import type { KnownTools } from './draft.ts';

/** What drafting takes from a project. */
export interface DeriveSetting {
  model?: ModelConfig;
  prices?: Settings['prices'];
  tools: KnownTools;
  personalFields: ReadonlySet<string>;
  /** The suite's files, by scenario id. */
  inSuite: ReadonlyMap<string, string>;
}

const NO_PROJECT: DeriveSetting = {
  tools: { readOnly: new Map(), undoes: {}, areSeen: true },
  personalFields: new Set(),
  inSuite: new Map(),
};

/** Unlike `loadProject` this needs no scenarios, since these may be the project's first. */
export async function loadDeriveSetting(root: string, projectFile?: string): Promise<DeriveSetting> {
  const file = projectFile ?? projectFileIn(root);
  if (!file) return NO_PROJECT;
  loadEnvironment(root);
  return inProject(root, () => readSetting(file, root));
}

async function readSetting(file: string, root: string): Promise<DeriveSetting> {
  const settings = await readSettings(file);
  const tools = settings.tools ? (await readTools(await openModule(settings.tools, root))).tools : {};
  return {
    model: goalModelOf(settings.system.simulated_user),
    prices: settings.prices,
    tools: {
      readOnly: readOnlyByName(tools),
      undoes: Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, readUndoes(tool)])),
      areSeen: readCapabilities({ ...settings.system, name: '' }).seesTools,
    },
    personalFields: new Set(settings.cassettes?.personal_fields?.map((field) => field.toLowerCase())),
    inSuite: await loadSuiteFiles(settings, root),
  };
}

export function readOnlyByName(tools: Tools): KnownTools['readOnly'] {
  return new Map(Object.entries(tools).map(([name, tool]) => [name, tool.readOnly === true]));
}

async function loadSuiteFiles({ scenarios }: Settings, root: string): Promise<Map<string, string>> {
  try {
    const { entries } = await loadSuite(scenarios, root, { ignore: [resolve(root, 'drafts')] });
    return new Map(entries.map(({ scenario, file }) => [scenario.id, resolve(root, file)]));
  } catch (error) {
    // A suite that is missing or broken is for `run` to report. At worst a conversation is drafted again.
    if (error instanceof InputError) return new Map();
    throw error;
  }
}
