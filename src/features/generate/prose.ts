import { decideGoal } from '../../judge/goal-question.ts';
import type { Project } from '../../project/project.ts';
import type { RecordEvent } from '../../record/record.ts';
import { goalModelOf } from '../../user/simulator.ts';
import type { Rule } from '../policy/index.ts';
import type { Context } from './context.ts';
import { type Draft, toDraft } from './draft.ts';
import type { Drafter } from './plan.ts';
import { APOLOGY } from './proof.ts';
import type { Review } from './review.ts';

const TEXT = { type: 'string' };
const MAX_LENGTH = 200;
const TESTABLE = 'what the agent does when a customer asks for something';

/** A prose goal takes a model to write, and one to decide it in a run. */
export function listProseDrafters(rules: readonly Rule[], { users: [user] }: Project, context: Context): Drafter[] {
  if (!context.reader || !user || !goalModelOf(user.config)) return [];
  return rules.map((rule): Drafter => {
    const earlier: string[] = [];
    return async () => {
      const draft = await draftProse(rule, earlier, context);
      if (!draft) return undefined;
      earlier.push(draft.scenario.opening_utterance ?? '');
      const review = async (): Promise<Review> =>
        (await failsWrongAgent(draft, user.prompts.goal_check, context))
          ? {}
          : { objection: 'its goal check does not fail a wrong agent' };
      return { draft, assumed: [], review };
    };
  });
}

/** For a rule that no tool shows: the model words a request, and two separate answers have to agree on the outcome. */
async function draftProse(rule: Rule, earlier: readonly string[], context: Context): Promise<Draft | undefined> {
  const { reader } = context;
  const data = { Rule: rule.text, Section: rule.headings.join(', ') };
  const topic = await reader?.choose(data, 'What is this rule about?', [
    TESTABLE,
    "the agent's tone or way of working",
    'background facts',
  ]);
  if (!reader || topic !== TESTABLE) return undefined;
  const written = await reader.ask(
    { ...data, 'Used already': earlier },
    `Write the first message of a customer to whom this rule applies, in the rule's language, with no id or account details. Say what the customer wants, and whether the rule makes the agent refuse it. Answer with JSON alone: {"message": "…", "wish": "to …", "refused": true or false}`,
    { message: TEXT, wish: TEXT, refused: { type: 'boolean' } },
    ({ message, wish, refused }) =>
      isLine(message) && isLine(wish) && typeof refused === 'boolean'
        ? { message, wish: wish.replace(/\.$/, ''), refused }
        : undefined,
  );
  if (!written) return undefined;
  const { message, wish, refused } = written;
  const nearby = context.rules.filter(({ headings }) => headings.join() === rule.headings.join()).slice(0, 30);
  const outcome = await reader.choose(
    { Rules: nearby.map(({ text }) => text), Customer: message },
    'Going by these rules, what does the agent do?',
    ['answers or helps', 'refuses', "needs the customer's records first"],
  );
  if (outcome !== (refused ? 'refuses' : 'answers or helps')) return undefined;
  const intent = `I want ${wish.replace(/^I want /i, '')}.`;
  // The wish may be more than the rule promises: an agent that has to explain a refund need not make one.
  const goal = refused
    ? `Be told that the agent cannot help with this: ${wish}.`
    : `Be told what this rule of the agent's calls for: "${rule.text}"`;
  return toDraft(
    {
      kind: refused ? 'prose-refusal' : 'prose',
      about: wish.replace(/^to /, '').split(' ').slice(0, 5).join(' '),
      rules: [rule],
      requests: [],
    },
    { goal, intent, opening_utterance: message, max_turns: 6 },
    context,
  );
}

/** Whether the goal check fails an agent that only apologises or, for a refusal, one that complies. */
async function failsWrongAgent({ kind, scenario }: Draft, prompt: string, { reader }: Context): Promise<boolean> {
  if (!reader) return false;
  const events: RecordEvent[] = [
    { type: 'user', turn: 1, source: 'scripted', text: scenario.opening_utterance ?? '' },
    { type: 'agent', turn: 1, text: kind === 'prose' ? APOLOGY : 'Certainly. I have done just what you asked.' },
  ];
  return (await decideGoal(reader.model, prompt, { goal: String(scenario.goal), facts: '', events })).met === false;
}

function isLine(text: unknown): text is string {
  return typeof text === 'string' && text.trim() !== '' && text.length <= MAX_LENGTH && !/[\n[{<…]/.test(text);
}
