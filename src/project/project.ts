import type { SystemConfig } from '../agent/config.ts';
import type { MaskSettings } from '../cassette/masker.ts';
import type { CheckConfig } from '../check/input.ts';
import type { ProjectFeatures } from '../check/problems.ts';
import type { Document } from '../config/document.ts';
import type { Inspect } from '../scenario/parse.ts';
import type { Suite } from '../scenario/scenario.ts';
import type { Instrument } from '../store/sources.ts';
import type { Hooks, Tools } from '../tools/tool.ts';
import type { UserDefinition } from '../user/simulator.ts';
import { InputError } from '../util/errors.ts';
import { suggest } from '../util/suggest.ts';
import type { Settings } from './schema.ts';
import type { Identity } from './sources.ts';

/** The name of `system.simulated_user`, beside those in `simulated_users`. */
export const DEFAULT_USER = 'default';

/** A project file with all that it names, loaded and checked. The agent itself is loaded when it is run. */
export interface Project {
  root: string;
  /** The project file, for saying where a problem lies. */
  document: Document;
  /** The same before its variables are filled in. A project that is defined in code has no such file. */
  written?: Document;
  settings: Settings;
  suite: Suite;
  /** The main one first. */
  systems: SystemConfig[];
  users: UserDefinition[];
  tools: Tools;
  hooks: Hooks;
  rules: CheckConfig;
  /** Finds what loading would refuse in a scenario of this project. */
  inspect: Inspect;
  /** What the scenarios were checked against. `seesTools` holds if it does for any version. */
  features: ProjectFeatures & { now?: string };
  cassetteFolder: string;
  masks: MaskSettings;
  instrument: Omit<Instrument, 'simulated_user'>;
  /** The code behind those digests. */
  identities: { fixtures: Identity; checks: Identity };
}

/** Without a name, the first. */
export function choose<Named extends { name: string }>(choices: readonly Named[], what: string, name?: string): Named {
  const chosen = choices.find((choice) => name === undefined || choice.name === name);
  if (chosen) return chosen;
  const names = choices.map((choice) => choice.name);
  throw new InputError(`The project has no ${what} "${name}". ${suggest(name ?? '', names)}`);
}
