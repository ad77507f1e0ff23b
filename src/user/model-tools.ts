import { isDeepStrictEqual } from 'node:util';
import { askForJson, objectSchema } from '../judge/ask.ts';
import { spaced } from '../judge/transcript.ts';
import type { ToolEvent } from '../record/record.ts';
import { shorten } from '../redact/cut.ts';
import { describeFacts } from '../scenario/describe.ts';
import type { Scenario } from '../scenario/scenario.ts';
import type { Tool, Tools } from '../tools/tool.ts';
import { Fault } from '../util/fault.ts';
import { isObject, type Json, type JsonObject } from '../util/json.ts';
import { fillParagraphs } from '../util/template.ts';
import { asFields, asList, type Fields } from '../wire/fields.ts';
import { openBriefs } from './brief.ts';
import type { AskAside } from './side-questions.ts';
import { describeUse, reportByTemplate, type ToolPlayer } from './tools.ts';
import { MAX_READ, type UserCall, type UserOptions, type UserView } from './user.ts';

// Each prompt is part of its recording's key, so a change here needs no new revision of the user.

const WHICH = `A customer is in a chat with a support agent. The customer can do these things:
{actions}

The customer's own directions, which outrank the agent: {directions}

The customer wrote: {said}

The agent's message: {answer}

The customer has just done this already:
{done}

Which of those things does the agent's message ask the customer to do or to check now? List them in order. Leave out what is done already, what it only mentions or warns against, and what depends on a result that is not known yet. If it asks for none, give an empty list. "quote" is the words of the agent's message that ask for them, copied exactly.

Answer with JSON alone: {"quote": "...", "actions": [...]}`;

const ARGUMENTS = `A support agent wrote to a customer: {answer}

The customer knows:
{facts}

The customer has just done this already:
{done}

The customer now does this: {action}

Give its arguments, as the agent asked for them. Their JSON Schema: {schema}

Answer with JSON alone.`;

/** After a look at something, the answer may ask for more. */
const MAX_ROUNDS = 3;
const MAX_ACTIONS = 8;

/** The model reads which tools the agent asks the user to use. Code checks that reading, and makes the calls. */
export function toolsByModel(ask: AskAside, { scenario, facts, now, tools = {} }: UserOptions): ToolPlayer {
  const names = [...(scenario.user_tools ?? [])].sort();
  const briefAt = openBriefs(scenario, facts, now);
  const describe = (name: string): string => [name, tools[name]?.description].filter(Boolean).join(': ');
  /** The plan of the turn under way. Every part of it is recorded, so a replay makes the same. */
  let plan = { turn: 0, rounds: 0, left: [] as string[], madeBefore: 0 };

  function valuesAt({ messages, turn }: UserView, made: readonly ToolEvent[]): Record<string, string> {
    return {
      actions: names.map((name) => `- ${describe(name)}`).join('\n'),
      directions: briefAt(turn).directions.text,
      facts: describeFacts(facts),
      said: JSON.stringify(shorten(messages.at(-2)?.content ?? '', 500)),
      answer: JSON.stringify(answerIn({ messages })),
      done: made.map((call) => `- ${describeUse(call)}`).join('\n'),
    };
  }

  async function askFor<Answer extends Json>(
    view: UserView,
    what: string,
    question: { prompt: string; schema: JsonObject; read(fields: Fields): Answer | undefined },
  ): Promise<Answer> {
    const { reply } = await ask({ turn: view.turn, about: question.prompt }, async (model, signal) => {
      const answer = await askForJson(model, question, signal);
      if (answer !== undefined) return answer;
      const message = `The user's model could not tell ${what}, from "${shorten(answerIn(view))}". Describe the user's tools more plainly, or use a stronger model.`;
      throw new Fault('simulator_error', message, { errorCode: 'unusable_reply' });
    });
    return reply;
  }

  function askWhich(view: UserView, made: readonly ToolEvent[]): Promise<string[]> {
    const actions = { type: 'array', items: { type: 'string', enum: names } };
    return askFor(view, 'which of its tools the agent asks it to use', {
      prompt: fillParagraphs(WHICH, valuesAt(view, made)),
      schema: objectSchema({ quote: { type: 'string' }, actions }),
      read: (fields) => readActions(fields, names, answerIn(view)),
    });
  }

  async function askArguments(name: string, view: UserView, made: readonly ToolEvent[]): Promise<JsonObject> {
    const { parameters = {} } = tools[name] as Tool;
    if (!takesArguments(tools[name])) return {};
    const values = { ...valuesAt(view, made), action: describe(name), schema: JSON.stringify(parameters) };
    return askFor(view, `the arguments of ${name}`, {
      prompt: fillParagraphs(ARGUMENTS, values),
      schema: { type: 'object', ...parameters },
      read: (fields) => readArguments(fields, parameters),
    });
  }

  async function nextCall(view: UserView, made: readonly ToolEvent[]): Promise<UserCall | undefined> {
    if (plan.turn !== view.turn) plan = { turn: view.turn, rounds: 0, left: [], madeBefore: 0 };
    const hasLooked = made.slice(plan.madeBefore).some(({ read_only }) => read_only);
    if (
      plan.left.length === 0 &&
      answerIn(view).trim() &&
      (plan.rounds === 0 || (hasLooked && plan.rounds < MAX_ROUNDS))
    ) {
      plan = {
        turn: view.turn,
        rounds: plan.rounds + 1,
        left: [...(await askWhich(view, made))],
        madeBefore: made.length,
      };
    }
    const name = plan.left.shift();
    if (name === undefined) return undefined;
    const args = await askArguments(name, view, made);
    // A model that lists a finished step again would have a switch turned back. A look is repeated only after a change.
    const earlier = made.slice(0, plan.madeBefore);
    const last = earlier.findLastIndex((call) => call.name === name && isDeepStrictEqual(call.args, args));
    const isWorthAnotherLook = tools[name]?.readOnly && made.slice(last + 1).some(({ read_only }) => !read_only);
    return last < 0 || isWorthAnotherLook ? { type: 'call', name, args } : nextCall(view, made);
  }

  return { nextCall, report: async (_view, made) => reportByTemplate(made) };
}

/** The questions in a turn with one action: which action, its arguments, and what follows a look. */
export function countToolQuestions({ user_tools = [] }: Scenario, tools: Tools): number {
  const own = user_tools.map((name) => tools[name]);
  return [own.length > 0, own.some(takesArguments), own.some((tool) => tool?.readOnly)].filter(Boolean).length;
}

function takesArguments(tool: Tool | undefined): boolean {
  return Object.keys(asFields(tool?.parameters?.properties)).length > 0;
}

function answerIn({ messages }: Pick<UserView, 'messages'>): string {
  return messages.at(-1)?.content.slice(-MAX_READ) ?? '';
}

/** A user that acted unasked would rescue the agent, so the request has to be found in the agent's own words. */
function readActions({ quote, actions }: Fields, names: readonly string[], answer: string): string[] | undefined {
  if (!Array.isArray(actions) || actions.length > MAX_ACTIONS) return undefined;
  if (actions.length === 0) return [];
  const pieces = String(quote ?? '').split(/\.{3}|…|(?<=[.!?])\s+|\n/);
  const quoted = pieces.map(spaced).filter((piece) => piece.trim() !== '');
  const isQuoted = quoted.length > 0 && quoted.every((piece) => spaced(answer).includes(piece));
  return isQuoted && actions.every((name) => names.includes(name)) ? actions : undefined;
}

function readArguments(fields: Fields, { properties, required }: JsonObject): JsonObject | undefined {
  const declared = asFields(properties);
  const given = Object.entries(fields).filter(([name, value]) => Object.hasOwn(declared, name) && value !== null);
  const isAllowed = ([name, value]: [string, unknown]): boolean => {
    const { enum: choices, type } = asFields(declared[name]);
    if (Array.isArray(choices)) return choices.includes(value);
    const found = Array.isArray(value) ? 'array' : isObject(value) ? 'object' : typeof value;
    return typeof type !== 'string' || found === (type === 'integer' ? 'number' : type);
  };
  const isWhole = asList(required).every((name) => given.some(([key]) => key === name));
  return isWhole && given.every(isAllowed) ? (Object.fromEntries(given) as JsonObject) : undefined;
}
