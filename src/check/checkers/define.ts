import * as v from 'valibot';
import type { ScenarioProblem } from '../../scenario/problems.ts';
import type { JsonObject } from '../../util/json.ts';
import { suggest } from '../../util/suggest.ts';
import type { Finding } from '../checker.ts';
import type { History } from '../history.ts';
import type { Ask, Question, Truth } from '../question.ts';
import { misspeltName, type ToolUse, unprovenAbsence } from '../unknown-names.ts';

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

/** A finding of a ready-made checker. An undecided one may carry the question that would decide it. */
export interface OpenFinding extends Finding {
  question?: Question;
}

/** Gathers what may break a check. One sure breach fails it, whatever else is in doubt. */
export class Breaches {
  #first: OpenFinding | undefined;
  #doubt: OpenFinding | undefined;

  get isBroken(): boolean {
    return this.#first !== undefined;
  }

  /** Undefined when there is neither a breach nor a doubt. */
  get finding(): OpenFinding | undefined {
    return this.#first ?? this.#doubt;
  }

  add(isBreach: Truth, turn: number, reason: string): void {
    if (isBreach === true) this.#first ??= { outcome: 'fail', turn, reason };
    else if (isBreach && !this.#doubt?.question) this.#doubt = { outcome: 'undecided', question: isBreach };
  }

  /** For a doubt that no reading of the words could remove. */
  doubt(reason: string): void {
    this.#doubt ??= { outcome: 'undecided', reason };
  }
}
