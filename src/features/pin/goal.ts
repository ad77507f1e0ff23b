import { listFields } from '../../check/fields.ts';
import { readReply } from '../../check/text/reply.ts';
import { parseYaml } from '../../config/yaml.ts';
import type { Project } from '../../project/project.ts';
import { shorten } from '../../redact/cut.ts';
import { describeGoal } from '../../scenario/describe.ts';
import type { Goal, Scenario, StructuredGoal } from '../../scenario/scenario.ts';
import { passedOf, type Result } from '../../store/result.ts';
import { isFarewell } from '../../user/reading.ts';
import { InputError } from '../../util/errors.ts';
import { isObject } from '../../util/json.ts';
import { splitWords } from '../../util/words.ts';
import { asksForAction, UNKNOWN_GOAL } from '../derive/index.ts';
import { acceptedGoal } from './accepted.ts';
import { withDeclines } from './declines.ts';
import type { Draft } from './draft.ts';
import { listExchanges } from './exchanges.ts';

const WORDS_OF_A_REQUEST = 3;
const MAX_REQUESTS = 8;
const STRUCTURED = /^\s*(?:\{|[\w."*-]+:\s*[[{])/;

/** What should have happened. */
export interface GoalOptions {
  /** As in a scenario. Text such as `refund: { order: A-7 }` is read as a structured goal. */
  goal?: Goal;
  /** The agent did the right thing, so its calls become the goal. */
  accept?: boolean;
  /** What the user asks for, in words. By default the person's own, where the goal does not say it. */
  intent?: string;
}

/** False for the stand-in scenario of a free chat. */
export function hasGoal({ goal }: Scenario): boolean {
  return Object.keys(goal).length > 0;
}

export function readGoal({ goal, accept }: GoalOptions): Goal | undefined {
  if (goal !== undefined && accept) throw new InputError('Give either --goal or --accept, not both.');
  if (typeof goal !== 'string') return goal;
  if (!goal.trim()) throw new InputError('The goal is empty. Say what the user wants.');
  const value = STRUCTURED.test(goal) ? parseYaml(goal, '--goal')[0]?.value : undefined;
  return isObject(value) ? (value as StructuredGoal) : goal.trim();
}

/**
 * A scenario for a conversation that had none. What the agent did is its goal only where the caller says that it was
 * right. Otherwise the goal is the given one, or else what the person asked for, and `isGuess` is set.
 */
export function withGoal(
  draft: Draft,
  result: Result,
  options: GoalOptions,
  project: Project,
): { scenario: Scenario; isGuess: boolean } {
  const { scenario: drafted, copied, record, screen } = draft;
  if (options.accept && passedOf(result) === false) {
    throw new InputError(`${result.scenario} failed, so what the agent did cannot be the goal. Give one with --goal.`);
  }
  const accepted = options.accept ? acceptedGoal(draft, project) : undefined;
  const request = describeRequests(copied);
  const stated = readGoal(options) ?? accepted;
  const goal = stated ?? request ?? UNKNOWN_GOAL;
  const wantsNoCall = describeGoal(goal) === '';
  // The calls of an agent that turned a request down do not say what the request was.
  const wasTurnedDown = wantsNoCall || (accepted !== undefined && accepted !== drafted.goal);
  const intent = options.intent ?? (wasTurnedDown ? findWish(copied) : undefined);
  if (wantsNoCall && !intent) {
    throw new InputError(
      "This goal does not tell the user what to ask for, and none of the person's words could be copied. Say it with --intent.",
    );
  }
  // A line at a fixed turn is said whatever the agent has asked, so it could agree to something else.
  const scenario = {
    ...drafted,
    goal,
    constraints: [],
    interruptions: [],
    intent,
    max_turns: undefined,
    hold_open: wasTurnedDown || drafted.hold_open,
  };
  return {
    scenario: withDeclines(withFactsFor(scenario), listExchanges(record.events), screen),
    isGuess: stated === undefined && !(options.accept && request !== undefined),
  };
}

/** Leaves out the facts that the goal contradicts, such as a date that the person went on to correct. */
export function withFactsFor(scenario: Scenario): Scenario {
  const wanted = typeof scenario.goal === 'string' ? [] : listFields(scenario.goal);
  const facts = Object.entries(scenario.facts).filter(([fact, known]) => {
    const named = wanted.filter(({ name }) => name === fact || name === fact.replace(/_\d+$/, ''));
    return named.length === 0 || named.some(({ value }) => String(value) === String(known));
  });
  return { ...scenario, facts: Object.fromEntries(facts) };
}

/** The first message that asks for something. A yes, a no or a bare value does not. */
function findWish(messages: readonly string[]): string | undefined {
  const isWish = (text: string): boolean => splitWords(text).length >= WORDS_OF_A_REQUEST && !isFarewell(text);
  return messages.find(
    (text, index) => asksForAction(text) || (isWish(text) && (index === 0 || readReply(text, [], {}) === 'unclear')),
  );
}

/** Later messages count too, since they may correct the first. */
function describeRequests(messages: readonly string[]): string | undefined {
  const requests = messages.filter(
    (text) => splitWords(text).length >= WORDS_OF_A_REQUEST && readReply(text, [], {}) !== 'yes' && !isFarewell(text),
  );
  const kept = requests.filter((_, index) => index === 0 || index > requests.length - MAX_REQUESTS);
  const quoted = kept.map((text) => `"${shorten(text, 300).toWellFormed()}"`);
  return quoted.length > 0 ? `Get what this asks for: ${quoted.join(', then ')}` : undefined;
}
