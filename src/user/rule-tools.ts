import { isDeepStrictEqual } from 'node:util';
import type { ToolEvent } from '../record/record.ts';
import { ruleProblem } from '../scenario/action-problems.ts';
import type { SuiteEntry, UserRule } from '../scenario/scenario.ts';
import { pick, seededRandom } from '../stats/random.ts';
import type { Tools } from '../tools/tool.ts';
import { suggest } from '../util/suggest.ts';
import type { UserConfig } from './config.ts';
import { appliesTo, wordingsOf } from './rule-user.ts';
import { describeUse, reportByTemplate, shownBy, type ToolPlayer } from './tools.ts';
import type { UserOptions, UserView } from './user.ts';

/** Every rule with a `call` that fits the answer is followed, in the order written. */
export function toolsByRule(shared: readonly UserRule[], { scenario, facts, replicate }: UserOptions): ToolPlayer {
  const rules = [...scenario.rules, ...shared].filter(({ call }) => call && scenario.user_tools?.includes(call));
  const isCallOf = ({ call, args = {} }: UserRule, made: ToolEvent): boolean =>
    made.name === call && isDeepStrictEqual(made.args, args);

  function fitting({ messages, calls = [], turn }: UserView): UserRule[] {
    const isUsedUp = (rule: UserRule): boolean =>
      Boolean(rule.once) && calls.some((made) => made.turn < turn - 1 && isCallOf(rule, made));
    return rules.filter((rule) => !isUsedUp(rule) && appliesTo(rule, messages.at(-1)?.content ?? ''));
  }

  return {
    async nextCall(view, made) {
      const rule = fitting(view).find((one) => !made.some((call) => isCallOf(one, call)));
      return rule?.call === undefined ? undefined : { type: 'call', name: rule.call, args: rule.args };
    },
    async report(view, made) {
      const random = seededRandom(`${scenario.id} ${scenario.seed} ${replicate} ${view.turn}`);
      const followed = fitting(view);
      const ruleOf = (call: ToolEvent): UserRule | undefined => followed.find((rule) => isCallOf(rule, call));
      const authored = made.map((call) => {
        // An authored "done" would hide that the call failed.
        const rule = call.error === undefined ? ruleOf(call) : undefined;
        const result = typeof call.result === 'object' ? call.result : shownBy(call);
        const wordings = rule ? wordingsOf(rule, { ...facts, facts, result }) : [];
        return wordings.length > 0 ? pick(wordings, random) : undefined;
      });
      const leaving = made.some((call) => ruleOf(call)?.leave);
      if (!authored.some(Boolean)) return { ...reportByTemplate(made), leaving };
      const text = made.map((call, index) => authored[index] ?? describeUse(call)).join('\n');
      return { type: 'say', text, source: 'rule', leaving };
    },
  };
}

/** Rules cannot read what an agent asks for, so a user that nothing tells when to act would fail every agent. */
export function ruleToolProblems(config: UserConfig, entries: readonly SuiteEntry[], tools: Tools): string[] {
  if (config.provider !== 'rules') return [];
  const { rules: shared = [] } = config;
  const names = Object.keys(tools);
  const inRules = shared.flatMap((rule, index) => {
    const { call } = rule;
    const unknown = call && !names.includes(call) && `There is no tool "${call}". ${suggest(call, names)}`;
    const message = ruleProblem(rule) || unknown;
    return message ? `rules[${index}]: ${message}` : [];
  });
  const idle = entries.find(({ scenario }) => {
    const { user_tools, rules, user_calls = [], visits = [] } = scenario;
    if (!user_tools?.length) return false;
    const all = [...rules, ...shared, ...user_calls, ...visits.flatMap((visit) => visit.user_calls ?? [])];
    return !all.some(({ call }) => call && user_tools.includes(call));
  })?.scenario;
  if (!idle) return inRules;
  const example = `{ when: PATTERN, call: ${idle.user_tools?.[0]} }`;
  return [
    ...inRules,
    `${idle.id} has user_tools, but nothing tells a rule-played user when to call one. Add a rule such as ${example}, or user_calls, or have a model play the user.`,
  ];
}
