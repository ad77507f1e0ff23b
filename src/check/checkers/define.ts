import * as v from 'valibot';
import type { JsonObject } from '../../util/json.ts';
import { suggest } from '../../util/suggest.ts';
import type { History } from '../history.ts';
import type { Ask } from '../question.ts';
import { misspeltName, type ToolUse, unprovenAbsence } from '../unknown-names.ts';
import type { OpenFinding } from './breaches.ts';

export interface ScenarioProblem {
  path: (string | number)[];
  message: string;
}

interface Definition<Settings> {
  settings: v.GenericSchema<unknown, Settings> & { entries: v.ObjectEntries };
  tools(settings: Settings): ToolUse[];
  check(settings: Settings, history: History, statedAt: number, ask: Ask): OpenFinding;
}

/** A definition that takes its settings as the scenario has them. */
export interface BuiltInChecker {
  problems(settings: JsonObject): ScenarioProblem[];
  tools(settings: JsonObject): ToolUse[];
  check(settings: JsonObject, history: History, statedAt: number, ask: Ask): OpenFinding;
}

export function defineChecker<Settings>(definition: Definition<Settings>): BuiltInChecker {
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
    check: (given, history, statedAt, ask) => {
      const settings = v.parse(definition.settings, given);
      const finding = definition.check(settings, history, statedAt, ask);
      // A guard on a name that does not exist would pass for ever, and a wait for one would always fail.
      const doubtAbout = (use: ToolUse): string | undefined => {
        if (use.isExpected) return finding.outcome === 'fail' ? misspeltName(use, history) : undefined;
        return finding.outcome === 'fail' ? undefined : unprovenAbsence(use, history);
      };
      const reason = definition.tools(settings).map(doubtAbout).find(Boolean);
      return reason ? { outcome: 'undecided', reason } : finding;
    },
  };
}

function problemOf(issue: v.BaseIssue<unknown>): ScenarioProblem {
  const path = issue.path?.map(({ key }) => (typeof key === 'number' ? key : String(key))) ?? [];
  return { path, message: issue.path?.at(-1)?.origin === 'key' ? 'This setting is required.' : issue.message };
}
