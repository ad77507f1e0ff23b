import { shorten } from '../../../redact/cut.ts';
import type { JsonObject } from '../../../util/json.ts';
import { asFields, asList, type Fields } from '../../../wire/fields.ts';
import type { ImportTarget } from '../target.ts';
import {
  ANY_ANSWER,
  ANY_USER,
  callsGoal,
  type ExpectedCall,
  isFilled,
  joined,
  NO_CRITERIA,
  NO_OTHER_WRITE,
  scriptOf,
  snakeFields,
  type Task,
  unreadable,
  wordsOf,
} from '../task.ts';
import { type AdkCriteria, readAdkCriteria, readRubrics } from './adk-criteria.ts';

/** ADK's limit on a simulated conversation. */
const MAX_INVOCATIONS = 20;
/** ADK's own calls, which an agent behind a protocol may not show. */
const FRAMEWORK_CALLS = ['transfer_to_agent', 'adk_request_confirmation', 'adk_request_credential'];
const BUILT_IN_PERSONAS = new Map([
  ['EXPERT', 'An expert who knows just what they want, and gives the details unasked.'],
  ['NOVICE', 'A novice who needs guidance, and gives details only when asked.'],
  ['EVALUATOR', 'Someone who tests whether the agent can do the task.'],
]);

interface Turn {
  line?: string;
  hasAttachment: boolean;
  reference?: string;
  calls: ExpectedCall[];
  rubrics: string[];
}

/** An eval set, a file of conversation scenarios, or the two older forms: a list of named cases, or of one case's turns. */
export function readAdk(items: readonly unknown[], file: string, target: ImportTarget): Task[] {
  const criteria = readAdkCriteria(file);
  const entries = items.map(snakeFields);
  const cases = entries.some((entry) => 'query' in entry)
    ? [{ name: 'case', data: items }]
    : entries.flatMap((entry) => {
        if ('scenarios' in entry) return asList(entry.scenarios).map((plan) => ({ conversation_scenario: plan }));
        return 'eval_cases' in entry ? asList(entry.eval_cases) : entry;
      });
  return cases.map(snakeFields).map((evalCase) => {
    const task = evalCase.conversation_scenario ? readPlan(evalCase, criteria) : readScript(evalCase, criteria, target);
    task.name = wordsOf(evalCase.eval_id ?? evalCase.name);
    if (!task.scenario) return task;
    task.gaps.push(...criteria.lost.map((metric) => `The metric ${metric} needs ADK. Write a rubric in its place.`));
    const { state, events } = snakeFields(evalCase.session_input ?? evalCase.initial_session);
    if (isFilled(state)) {
      task.scenario.context = { session_state: state as JsonObject };
      task.gaps.push('Its session starts with a state. Have the agent or a setup hook read context.session_state.');
    }
    if (isFilled(events)) task.gaps.push('Its session starts with earlier events, which are not imported.');
    if (isFilled(evalCase.final_session_state)) task.notes.push('Its final_session_state is not checked.');
    return task;
  });
}

function readPlan(evalCase: Fields, criteria: AdkCriteria): Task {
  const { starting_prompt, conversation_plan, user_persona } = snakeFields(evalCase.conversation_scenario);
  const intent = wordsOf(conversation_plan);
  if (!intent) return unreadable('It has no conversation_plan.');
  const { description, behaviors } = snakeFields(user_persona);
  const builtIn = BUILT_IN_PERSONAS.get(String(user_persona));
  const directions = asList(behaviors).flatMap((one) => asList(snakeFields(one).behavior_instructions));
  const plain = directions.filter((direction) => !String(direction).includes('{{'));
  const expect = [...criteria.rubrics, ...readRubrics(evalCase.rubrics)];
  return {
    gaps: expect.length === 0 ? [NO_CRITERIA] : [],
    notes: [
      ...(builtIn ? ["ADK's built-in persona is given as one sentence."] : []),
      ...(plain.length < directions.length
        ? ["Directions with ADK's templates, such as its stop signal, are left out."]
        : []),
    ],
    scenario: {
      persona: builtIn ?? wordsOf(description) ?? wordsOf(user_persona) ?? ANY_USER,
      instructions: joined(...plain),
      intent,
      opening_utterance: wordsOf(starting_prompt),
      goal: expect.length > 0 ? ANY_ANSWER : intent,
      expect,
      hold_open: true,
      max_turns: MAX_INVOCATIONS,
    },
  };
}

function readScript(evalCase: Fields, criteria: AdkCriteria, target: ImportTarget): Task {
  const turns = [...asList(evalCase.conversation).map(readInvocation), ...asList(evalCase.data).map(readFormerTurn)];
  const lines = turns.flatMap(({ line }) => line ?? []);
  if (lines.length === 0) return unreadable('It has no message from the user.');
  const { gaps, notes }: Task = { gaps: [], notes: [] };
  if (lines.length < turns.length || turns.some(({ hasAttachment }) => hasAttachment)) {
    gaps.push('The user sends something other than text.');
  }
  const recorded = criteria.calls ? turns.flatMap(({ calls }) => calls) : [];
  const calls = recorded
    .filter(({ name }) => !FRAMEWORK_CALLS.includes(name))
    .map((call) => (criteria.calls?.ignoresArguments ? { ...call, args: {} } : call));
  if (calls.length < recorded.length) notes.push("ADK's own calls, such as transfer_to_agent, are not checked.");
  if (calls.length > 0) notes.push('The order and the turns of the calls are not checked, nor are further arguments.');
  if (criteria.calls?.allowsMisses)
    gaps.push(`ADK lets some of its turns miss their calls, and a goal needs them all.`);
  const isExact = criteria.calls && !criteria.calls.allowsOthers;
  const expect = turns.flatMap(({ line = '', reference, rubrics }, index) => {
    const where = `In its answer to user message ${index + 1} ("${shorten(line, 60)}")`;
    const agrees = criteria.checksResponses && reference ? [`${where}, says in substance: ${reference}`] : [];
    return [...agrees, ...rubrics.map((rubric) => `${where}: ${rubric}`)];
  });
  if (criteria.checksResponses && turns.some(({ reference }) => reference)) {
    notes.push("Reference answers are compared by the judge, and not by ADK's score.");
  }
  return {
    gaps,
    notes,
    scenario: {
      persona: ANY_USER,
      intent: lines.join('\n'),
      ...scriptOf(lines),
      goal: { ...(calls.length > 0 ? callsGoal(calls, gaps) : ANY_ANSWER), ...(isExact && NO_OTHER_WRITE) },
      expect: [...expect, ...criteria.rubrics, ...readRubrics(evalCase.rubrics)],
      allow: isExact ? FRAMEWORK_CALLS.filter(target.mayAllow) : ['*'].filter(target.mayAllow),
      hold_open: true,
      max_turns: lines.length,
    },
  };
}

function readInvocation(value: unknown): Turn {
  const { user_content, final_response, intermediate_data, rubrics } = snakeFields(value);
  const { tool_uses, invocation_events } = snakeFields(intermediate_data);
  const inEvents = asList(invocation_events).flatMap((event) => partsOf(asFields(event).content));
  return {
    line: textOf(user_content),
    hasAttachment: partsOf(user_content).some((part) => part.inline_data || part.file_data || part.function_response),
    reference: textOf(final_response),
    calls: [...asList(tool_uses), ...inEvents.flatMap((part) => part.function_call ?? [])]
      .map(asFields)
      .map(({ name, args }) => toCall(name, args)),
    rubrics: readRubrics(rubrics),
  };
}

function readFormerTurn(value: unknown): Turn {
  const { query, reference, expected_tool_use } = asFields(value);
  const calls = asList(expected_tool_use)
    .map(asFields)
    .map(({ tool_name, tool_input }) => toCall(tool_name, tool_input));
  return { line: wordsOf(query), hasAttachment: false, reference: wordsOf(reference), calls, rubrics: [] };
}

function toCall(name: unknown, args: unknown): ExpectedCall {
  return { name: wordsOf(name) ?? '', args: asFields(args) as JsonObject };
}

function partsOf(content: unknown): Fields[] {
  return asList(asFields(content).parts).map(snakeFields);
}

function textOf(content: unknown): string | undefined {
  return joined(...partsOf(content).flatMap(({ text, thought }) => (thought ? [] : [text])));
}
