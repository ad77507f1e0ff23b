import { isFaulted } from '../record/injected-fault.ts';
import type { FaultVerdict } from '../record/verdict.ts';
import { kindOfFault, type ToolFault } from '../scenario/faults.ts';
import type { ScenarioProblem } from '../scenario/problems.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { goalScopes } from '../scenario/visits.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { counted } from '../util/text.ts';
import type { History } from './history.ts';
import type { CheckConfig } from './input.ts';
import { hasFields, matches, own } from './match.ts';
import { fitsName } from './names.ts';
import { faultUse } from './tools-named.ts';
import { unprovenAbsence } from './unknown-names.ts';
import { fieldProblems } from './value-problems.ts';
import { toolsOf, wantsOf } from './wants.ts';

/** Whether a call is among those that a fault counts, and may hit. */
export function matchesCall(fault: ToolFault, { name, args }: { name: string; args: Json }): boolean {
  return fitsName(fault.tool, name) && hasFields(fault.with ?? {}, isObject(args) ? args : {});
}

/** For each of the scenario's faults, whether it fired. */
export function faultVerdicts(history: History): FaultVerdict[] | undefined {
  const { scenario, events } = history.input;
  return scenario.faults?.map((fault, index) => {
    const hasFired = events.some((event) => isFaulted(event) && event.fault.index === index);
    return { tool: fault.tool, ...(hasFired ? { outcome: 'fired' } : explainUnfired(fault, history)) };
  });
}

/** The agent may have given it no occasion. If it could not have fired, a pass would be owed to that. */
function explainUnfired(fault: ToolFault, history: History): Omit<FaultVerdict, 'tool'> {
  const calls = history.attempts.filter((call) => matchesCall(fault, call));
  const reported = calls.find(({ source }) => source === 'reported');
  const obstacle = reported
    ? `the agent ran ${reported.name} itself, so the fault could not be injected. Pass the tool through wrapTools, or have the agent call the project's.`
    : unprovenAbsence(faultUse(fault), history);
  if (obstacle) return { outcome: 'undecided', reason: obstacle };
  const made = `${counted(calls.length, 'call')} of ${fault.tool}${fault.with ? ' with those values' : ''}`;
  return { outcome: 'not_fired', reason: `it never fired, in ${made}` };
}

/** What is wrong with the faults' conditions, and the faults under which no agent could meet the goal. */
export function faultProblems(scenario: Scenario, tools: CheckConfig['tools'] = {}): ScenarioProblem[] {
  return (scenario.faults ?? []).flatMap((fault, index) => {
    const path = ['faults', index];
    const invalid = fieldProblems(fault.with ?? {}, [...path, 'with']);
    const isAlways = fault.on_call === undefined && (fault.chance ?? 1) === 1;
    if (invalid.length > 0 || !isAlways) return invalid;
    const wanted = goalScopes(scenario).flatMap(({ scenario: { goal } }) => toolsOf(goal));
    const [blocked] =
      wanted.find(([name, wants]) =>
        wantsOf(wants).some((args) => matchesCall(fault, { name, args }) && defeats(fault, args, own(tools, name))),
      ) ?? [];
    if (blocked === undefined) return [];
    const message = `This hits every call of ${blocked} that the goal wants, so no agent could meet it. Add on_call: 1 to test a retry. To test a lasting failure, make the goal { checker: { name: no_false_success, tool: ${blocked}, must_tell: true } } and add an intent.`;
    return [{ path, message }];
  });
}

function defeats(fault: ToolFault, wanted: JsonObject, tool?: { readOnly?: boolean }): boolean {
  const kind = kindOfFault(fault);
  if (kind === 'delay') return false;
  if (kind === 'wrong_args')
    return Object.entries(wanted).some(([key, value]) => {
      const wrong = own(fault.wrong_args ?? {}, key);
      return wrong !== undefined && !matches(value, wrong);
    });
  // An empty lookup has been made, and a tool that is not declared may be one.
  if (kind === 'empty' && (!tool || tool.readOnly)) return false;
  return !fault.takes_effect || tool?.readOnly === true;
}
