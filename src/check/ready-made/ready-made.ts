import * as v from 'valibot';
import type { JsonObject } from '../../base/json.ts';
import { suggest } from '../../base/suggest.ts';
import type { Finding } from '../checker.ts';
import type { History } from '../history.ts';

export interface ScenarioProblem {
  path: (string | number)[];
  message: string;
}

/** A tool that settings name, with the arguments that they name of it. */
export interface ToolUse {
  tool: string;
  arguments: string[];
}

interface Definition<Settings> {
  settings: v.GenericSchema<unknown, Settings> & { entries: v.ObjectEntries };
  tools(settings: Settings): ToolUse[];
  check(settings: Settings, history: History, statedAt: number): Finding;
}

/** A definition that takes its settings as the scenario has them. */
export interface ReadyMade {
  problems(settings: JsonObject): ScenarioProblem[];
  tools(settings: JsonObject): ToolUse[];
  check(settings: JsonObject, history: History, statedAt: number): Finding;
}

export function readyMade<Settings>(definition: Definition<Settings>): ReadyMade {
  const known = Object.keys(definition.settings.entries);
  return {
    problems: (settings) => {
      const unknown = Object.keys(settings).filter((key) => !known.includes(key));
      return [
        ...unknown.map((key) => ({ path: [key], message: `Unknown setting. ${suggest(key, known)}` })),
        ...(v.safeParse(definition.settings, settings).issues ?? []).map(problemOf),
      ];
    },
    tools: (settings) => {
      const parsed = v.safeParse(definition.settings, settings);
      return parsed.success ? definition.tools(parsed.output) : [];
    },
    check: (settings, history, statedAt) => definition.check(v.parse(definition.settings, settings), history, statedAt),
  };
}

function problemOf(issue: v.BaseIssue<unknown>): ScenarioProblem {
  const path = issue.path?.map(({ key }) => (typeof key === 'number' ? key : String(key))) ?? [];
  return { path, message: issue.path?.at(-1)?.origin === 'key' ? 'This setting is required.' : issue.message };
}
