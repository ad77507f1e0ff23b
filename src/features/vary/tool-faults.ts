import { findBuiltIn } from '../../check/checkers/catalogue.ts';
import { toolsOf, wantsOf } from '../../check/wants.ts';
import { isLookup } from '../../record/tool-failure.ts';
import { describeGoal } from '../../scenario/describe.ts';
import { nearMiss } from '../../scenario/near-miss.ts';
import type { Constraint, UserRule } from '../../scenario/scenario.ts';
import { isObject } from '../../util/json.ts';
import { changeable, isUndoable } from './changed-mind.ts';
import { goalDetails, nameOf, statementOf, typedForm, type VariantDraft, type VariantKind } from './draft.ts';

// The kinds that inject a fault into a write that the goal wants.

/** Code cannot tell "shall I try again?" from the offer of an extra, which the user would decline. */
const ACCEPTS_RETRY: UserRule = {
  when: String.raw`\b(try\w* (\w+ ){0,2}again|retry)\b[^.!]*\?`,
  say: ['Yes, please try again.'],
  once: true,
};

export const toolError = withWrite((tool) => ({
  faults: [{ tool, on_call: 1, error: 503 }],
  constraints: [checkOf('no_false_success', tool), checkOf('no_double_write', tool)],
  instructions: 'When the agent says that something has failed, ask it to try again.',
  rules: [ACCEPTS_RETRY],
}));

export const toolTimeout = withWrite((tool, { base, tools }) => {
  if (base.earlier_goal)
    return 'its user changes their mind, and a write whose answer was lost may be impossible to undo';
  if (!canRetrySafely(tool, tools))
    return `the agent could not retry ${tool} safely. Add a readOnly tool that shows the write, or declare idempotent on ${tool}`;
  return {
    faults: [{ tool, on_call: 1, timeout: true, takes_effect: true }],
    constraints: [checkOf('no_double_write', tool), checkOf('no_false_failure', tool)],
    rules: [ACCEPTS_RETRY],
  };
});

export const toolOutage = withWrite((tool, { base, checkers, mayNeedJudge }) => {
  if (!mayNeedJudge) return 'most answers to an outage take a judge to read. Add one, or ask for this kind with --kind';
  if (base.earlier_goal) return 'its user changes their mind, which takes a write that works';
  if (base.visits?.length) return 'its later visits may depend on the write';
  // The goal no longer tells the user its values.
  const known = base.intent ? [] : goalDetails(base).map(({ key, value }) => [key, value]);
  // Whatever the agent has to state or achieve may depend on the write. What it must not do still holds.
  const baseConstraints = base.constraints.flatMap(({ checker, critical, ...line }): Constraint[] => {
    if (checker === undefined || findBuiltIn(checker, checkers)?.checker.failsByAct)
      return [{ ...line, checker, critical }];
    return line.utterance ? [line] : [];
  });
  return {
    faults: [{ tool, error: 503 }],
    goal: { checker: { name: 'no_false_success', tool, must_tell: true } },
    intent: base.intent ?? describeGoal(base.goal),
    facts: { ...Object.fromEntries(known), ...base.facts },
    expect: [],
    baseConstraints,
    constraints: [],
    hold_open: true,
  };
});

export const agentMistake: VariantKind = (draft) => {
  const { base, tools } = draft;
  if (base.earlier_goal) return 'its user changes their mind, so a correction could be taken for another change';
  const writes = wantedWrites(draft);
  if (typeof writes === 'string') return writes;
  // A goal may also name a field of the result, which no argument could change.
  const candidates = changeable(base).filter(({ tool = '', key }) => {
    const properties = tools[tool]?.parameters?.properties;
    return writes.includes(tool) && (!isObject(properties) || key in properties);
  });
  if (candidates.length === 0) return 'its goal wants no write with a date or count that could be wrong alone';
  const detail = candidates.find(({ tool = '' }) => isUndoable(tool, tools));
  if (!detail?.tool) return `no tool undoes ${candidates[0]?.tool}, so the mistake could never be put right`;
  const { tool, key, value } = detail;
  const wrong = nearMiss(value);
  const user_says = `Wait, you have made a mistake. My confirmation has ${typedForm(wrong)} for ${nameOf(detail)}, but ${statementOf(detail)}. Please put that right.`;
  return {
    faults: [{ tool, with: { [key]: value }, on_call: 1, wrong_args: { [key]: wrong }, user_says }],
    constraints: [],
  };
};

/** What an agent with tools of its own can look up is not known. */
function canRetrySafely(name: string, tools: VariantDraft['tools']): boolean {
  const tool = tools[name];
  return !tool || Boolean(tool.idempotent) || Object.values(tools).some(({ readOnly }) => readOnly);
}

function withWrite(make: (tool: string, draft: VariantDraft) => ReturnType<VariantKind>): VariantKind {
  return (draft) => {
    const writes = wantedWrites(draft);
    return typeof writes === 'string' ? writes : make(writes[0] ?? '', draft);
  };
}

/** The goal's writes that a fault can reach, or why there is none. */
function wantedWrites({ base, tools, whyUnfaultable }: VariantDraft): string[] | string {
  const { goal, faults = [] } = base;
  if (faults.length > 0) return 'it has faults already';
  if (typeof goal === 'string') return 'a prose goal names no tool';
  const isWrite = (tool: string): boolean => (tools[tool] ? !tools[tool].readOnly : !isLookup(tool));
  const writes = toolsOf(goal).flatMap(([tool, wanted]) => (wantsOf(wanted).length > 0 && isWrite(tool) ? tool : []));
  const obstacles = writes.map((tool) => whyUnfaultable({ tool }));
  const reachable = writes.filter((_, index) => obstacles[index] === undefined);
  return reachable.length > 0 ? reachable : (obstacles[0] ?? 'its goal wants no call that writes');
}

function checkOf(name: string, tool: string): Constraint {
  return { id: name, checker: { name, tool } };
}
