import { listFields } from '../../check/fields.ts';
import { isSameScalar } from '../../check/scalar.ts';
import { mentions } from '../../check/text/mention.ts';
import { readUndoes } from '../../project/modules.ts';
import { DAY_MS, isDay, nearMiss } from '../../scenario/near-miss.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { buildScript } from '../../scenario/script.ts';
import type { Tools } from '../../tools/tool.ts';
import type { JsonObject } from '../../util/json.ts';
import { compareText } from '../../util/text.ts';
import { drawTurn, ensureStated, type GoalDetail, goalDetails, statementOf, type VariantKind } from './draft.ts';

const MAX_COUNT = 20;

export const changedMind: VariantKind = (draft) => {
  const { base, tools } = draft;
  const { goal, intent } = base;
  if (typeof goal === 'string') return 'a prose goal cannot be changed in code';
  if (base.earlier_goal) return 'its user changes their mind already';
  const candidates = changeable(base);
  if (candidates.length === 0) return 'its goal holds no date or count that could change alone';
  const detail = candidates.find(({ tool = '' }) => tools[tool]?.readOnly || isUndoable(tool, tools));
  if (!detail?.tool) return `no tool undoes ${candidates[0]?.tool}, so an agent that acts promptly could never pass`;

  const value = nearMiss(detail.value);
  const first = ensureStated(base, detail);
  const turn = drawTurn(draft, first.turn);
  const utterance = `Change of plan: ${statementOf(detail, value)} now.`;
  return {
    goal: { ...goal, [detail.tool]: { ...(goal[detail.tool] as JsonObject), [detail.key]: value } },
    earlier_goal: { goal, until_turn: turn },
    intent: intent && `${intent} ${utterance}`,
    // Before the change the user is given the earlier goal and not the intent, so the intent becomes the opening.
    opening_utterance: buildScript(base).has(1) ? base.opening_utterance : intent,
    constraints: [...first.lines, { id: 'changed_mind', state_at_turn: turn, utterance }],
  };
};

export function isUndoable(name: string, tools: Tools): boolean {
  return Object.values(tools).some((tool) => readUndoes(tool).some((undoes) => undoes.tool === name));
}

/** The latest date, which can move later without passing another, and then the counts. Values that appear elsewhere are left out. */
export function changeable(base: Scenario): GoalDetail[] {
  const { goal, facts, expect, instructions, rules, constraints, visits } = base;
  const checkers = [...constraints.map(({ checker }) => checker), typeof goal === 'string' ? [] : goal.checker];
  const elsewhere = listFields([facts, expect, instructions, rules.map(({ say }) => say), checkers, visits]);
  const inGoal = listFields(goal);
  const details = goalDetails(base);
  const [latest] = details.filter(({ value }) => isDay(value)).sort((a, b) => compareText(`${b.value}`, `${a.value}`));
  const counts = details.filter(
    ({ key, value }) =>
      Number.isInteger(value) && Number(value) > 0 && Number(value) < MAX_COUNT && !/(?:^|_)id$|Id$/.test(key),
  );
  // A stay of 3 nights between two dates moves with either of them.
  const days = details.flatMap(({ value }) => (isDay(value) ? Date.parse(String(value).slice(0, 10)) / DAY_MS : []));
  if (counts.some(({ value }) => days.some((day) => days.includes(day + Number(value))))) return [];
  return [...(latest ? [latest] : []), ...counts].filter(
    ({ value }) =>
      inGoal.filter((field) => isSameScalar(value, field.value)).length === 1 &&
      !elsewhere.some((field) => mentions(String(field.value), value, true)),
  );
}
