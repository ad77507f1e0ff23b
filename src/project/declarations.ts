import { resolve } from 'node:path';
import { adaptersOf, agentModule, type SystemConfig } from '../agent/config.ts';
import { launchProblems } from '../agent/load-adapter.ts';
import { resolveVersion } from '../agent/versions.ts';
import type { MaskSettings } from '../cassette/masker.ts';
import { readDocument } from '../config/document.ts';
import { resolveReference } from '../config/module.ts';
import type { Path } from '../config/place.ts';
import { validate } from '../config/validate.ts';
import { mannerSchema } from '../user/manner.ts';
import { DEFAULT_PROMPTS, promptsSchema } from '../user/prompts.ts';
import type { UserDefinition } from '../user/simulator.ts';
import { messageOf } from '../util/errors.ts';
import type { ProblemList } from './problem-list.ts';
import { DEFAULT_USER } from './project.ts';
import type { Settings } from './schema.ts';

export const DEFAULT_SYSTEM = 'agent';

export function systemPath({ system }: Settings, name: string): Path {
  return system.versions?.[name] ? ['system', 'versions', name] : ['system'];
}

export function userPath(name: string): Path {
  return name === DEFAULT_USER ? ['system', 'simulated_user'] : ['simulated_users', name];
}

export async function readSystems(settings: Settings, root: string, problemList: ProblemList): Promise<SystemConfig[]> {
  // Not the folder's name: baselines, noise floors and labels are filed under it, and CI checks out elsewhere.
  const { name = DEFAULT_SYSTEM, versions = {}, simulated_user: _user, ...main } = settings.system;
  if (Object.hasOwn(versions, name)) problemList.add(['system', 'versions', name], 'The main system has this name.');
  const systems: SystemConfig[] = [];
  for (const [own, version] of [[name, undefined] as const, ...Object.entries(versions)]) {
    const path = systemPath(settings, own);
    const adapters = adaptersOf(version ?? main);
    if (adapters.length > 1) problemList.add(path, `Keep only one of ${adapters.join(' and ')}.`);
    const whole = await problemList.attempt(path, () => resolveVersion(main, version ?? {}));
    if (!whole) continue;
    for (const key of adapters) {
      const reference = agentModule({ [key]: whole[key] });
      if (reference) await problemList.attempt([...path, key], () => resolveReference(reference, root));
    }
    const system = { ...whole, name: own };
    for (const [key, message] of launchProblems(system)) problemList.add([...path, key], message);
    systems.push(system);
  }
  return systems;
}

export async function readUsers(settings: Settings, root: string, problemList: ProblemList): Promise<UserDefinition[]> {
  const { system, simulated_users: others = {} } = settings;
  if (Object.hasOwn(others, DEFAULT_USER)) {
    problemList.add(['simulated_users', DEFAULT_USER], 'This name stands for system.simulated_user. Choose another.');
  }
  const users: UserDefinition[] = [];
  for (const [name, config] of [[DEFAULT_USER, system.simulated_user] as const, ...Object.entries(others)]) {
    const file = config.prompts;
    const own = await problemList.attempt([...userPath(name), 'prompts'], async () =>
      file ? validate(promptsSchema, await readDocument(resolve(root, file), file)) : {},
    );
    const mannerFile = config.provider === 'rules' ? undefined : config.manner;
    const manner = await problemList.attempt([...userPath(name), 'manner'], async () =>
      mannerFile ? validate(mannerSchema, await readDocument(resolve(root, mannerFile), mannerFile)) : undefined,
    );
    users.push({ name, config, prompts: { ...DEFAULT_PROMPTS, ...own }, manner });
  }
  return users;
}

export function readMasks({ cassettes = {} }: Settings, problemList: ProblemList): MaskSettings {
  const names = (fields: string[] = []): Set<string> => new Set(fields.map((field) => field.toLowerCase()));
  const volatile = (cassettes.volatile ?? []).flatMap((pattern, index) => {
    try {
      return [new RegExp(pattern, 'g')];
    } catch (error) {
      problemList.add(['cassettes', 'volatile', index], messageOf(error));
      return [];
    }
  });
  return {
    volatile,
    volatileFields: names(cassettes.volatile_fields),
    personalFields: names(cassettes.personal_fields),
  };
}
