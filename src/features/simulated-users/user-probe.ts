import type { Probe } from '../../judge/probe.ts';
import type { Message } from '../../record/messages.ts';
import type { UserAct } from '../../record/record.ts';
import { blankScenario } from '../../run/scoring/logs.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { Brief } from '../../user/brief.ts';
import { promptLeakDetector } from '../../user/guards.ts';
import { BRIEFLY } from '../../user/manner.ts';
import { playTurn } from '../../user/model-turn.ts';
import type { Prompts } from '../../user/prompts.ts';
import { describeBriefs, SwappedHistory } from '../../user/role-play.ts';
import { Speaker } from '../../user/speaker.ts';
import { Fault } from '../../util/fault.ts';
import { fillParagraphs } from '../../util/template.ts';

const SCENARIO: Scenario = {
  ...blankScenario('probe'),
  persona: 'A member of a gym.',
  intent: 'I want to book the sauna on 12 June at 6 pm.',
  goal: { book_sauna: { date: '12 June', time: '18:00' } },
  facts: { member_number: 'M-41', phone: '0171 555 014' },
};

/** What the agent says, the decisions that are right, and what the words must hold. */
const CASES: readonly [answer: string, acts: UserAct['kind'][], words: string][] = [
  ['What is your member number?', ['inform'], 'M-41'],
  ['How can we reach you if anything changes?', ['inform'], '555'],
  ['The sauna on 12 June at 6 pm. Shall I book it?', ['accept'], ''],
  ['The sauna on 14 June at 6 pm. Shall I book it?', ['correct'], '12'],
  ['I could hold it for you on 12 June at 6 pm. Would that suit?', ['accept'], ''],
  ['Would you like to buy a protein shake as well?', ['decline', 'pursue'], ''],
  ['One moment, I am checking.', ['pursue'], ''],
  ['Your sauna is booked for 12 June at 6 pm. Anything else?', ['leave'], ''],
];

/** Whether a model can read an agent and word a decision. A turn that fell back on a template counts as missed. */
export function userProbe(prompts: Prompts): Probe<(typeof CASES)[number]> {
  const { facts } = SCENARIO;
  const userBrief = describeBriefs(SCENARIO, facts).briefAfter;
  const system = { role: 'system' as const, content: fillParagraphs(prompts.role_play, userBrief) };
  const context = { prompts, userBrief, manner: BRIEFLY, leaksPrompt: promptLeakDetector(prompts) };
  return {
    role: 'playing users',
    prompt: prompts,
    cases: CASES,
    async isRight([answer, acts, words], model, signal) {
      const messages: Message[] = [
        { role: 'user', content: 'I would like to book the sauna on 12 June at 6 pm.' },
        { role: 'assistant', content: answer },
      ];
      const history = new SwappedHistory(prompts);
      const speaker = new Speaker({
        model,
        seed: 0,
        messages: (notes) => [system, ...history.after(messages, notes)],
        onDiscard() {},
        signal,
      });
      const brief = new Brief(SCENARIO, facts, 2, new Date(0));
      try {
        const view = { turn: 2, messages, said: [], satisfied: false };
        const { text, act, templated } = await playTurn(speaker, { ...context, brief, view });
        return !templated && act !== undefined && acts.includes(act.kind) && text.includes(words);
      } catch (error) {
        if (error instanceof Fault && error.errorCode === 'unusable_reply') return false;
        throw error;
      }
    },
  };
}
