import type { FlatScenario, StructuredGoal } from '../../scenario/scenario.ts';
import { isObject, type JsonObject } from '../../util/json.ts';
import { asText } from '../../wire/fields.ts';

/** One of another tool's tests, as far as a scenario can hold it. */
export interface Task {
  /** What the source calls it. */
  name?: string;
  /** The set that the source puts it in, such as a benchmark's domain. */
  set?: string;
  /** Absent when the entry describes no conversation. Then `gaps` says why. */
  scenario?: Omit<FlatScenario, 'id'>;
  /** Lost criteria or setup, without which a verdict could be wrong. Any of these makes it a draft. */
  gaps: string[];
  /** What else was left out, or is checked in another way. */
  notes: string[];
  /** The source's own text, for whoever reads the file. */
  comments?: string[];
}

export interface ExpectedCall {
  name: string;
  args: JsonObject;
}

export const ANY_USER = 'A user of this service.';

/** A scenario needs a goal. This one is met by any answer, so that the checks alone decide. */
export const ANY_ANSWER = { checker: { name: 'must_state', details: ['/\\S/'] } } satisfies StructuredGoal;

export const NO_OTHER_WRITE = { '*': [] } satisfies StructuredGoal;

export const NO_CRITERIA = 'It has no criteria, so its goal is only what the user asks for.';

export function unreadable(reason: string, name?: string): Task {
  return { name, gaps: [reason], notes: [] };
}

/** Text with something in it besides spaces and full stops. */
export function wordsOf(value: unknown): string | undefined {
  const text = asText(value)?.trim();
  return text && /[^.\s]/.test(text) ? text : undefined;
}

export function joined(...parts: unknown[]): string | undefined {
  return parts.flatMap((part) => wordsOf(part) ?? []).join('\n\n') || undefined;
}

/** The same fields under snake_case names, as Pydantic reads both spellings. */
export function snakeFields(value: unknown): Record<string, unknown> {
  const entries = Object.entries(isObject(value) ? value : {});
  return Object.fromEntries(
    entries.map(([key, item]) => [key.replace(/(?<=[a-z])(?=[A-Z])/g, '_').toLowerCase(), item]),
  );
}

export function isFilled(value: unknown): boolean {
  return isObject(value) || Array.isArray(value) ? Object.keys(value).length > 0 : Boolean(value);
}

/** A goal of these calls. One that a goal cannot name is added to `gaps`. */
export function callsGoal(calls: readonly ExpectedCall[], gaps: string[]): StructuredGoal {
  const byTool = new Map<string, JsonObject[]>();
  for (const { name, args } of calls) {
    if (/^(?:state|checker|)$|\*/.test(name)) gaps.push(`A goal cannot name a tool called "${name}".`);
    else byTool.set(name, [...(byTool.get(name) ?? []), args]);
  }
  return Object.fromEntries([...byTool].map(([name, all]) => [name, all.length > 1 ? all : (all[0] ?? {})]));
}

/** Lines that the user says word for word, from the first turn. The source sends them all, whatever the agent answers. */
export function scriptOf([opening_utterance, ...rest]: readonly string[]): Pick<
  FlatScenario,
  'opening_utterance' | 'constraints' | 'finish_script'
> {
  const constraints = rest.map((utterance, index) => ({ state_at_turn: index + 2, utterance }));
  return { opening_utterance, constraints, finish_script: rest.length > 0 || undefined };
}

/** The user's side of messages that the source puts before the conversation. The agent's side cannot be put in its mouth. */
export function scriptOfHistory(messages: readonly unknown[], { gaps, notes }: Task): ReturnType<typeof scriptOf> {
  const turns = messages.map(snakeFields);
  const isGreeted = turns[0]?.role === 'assistant';
  if (isGreeted) notes.push("The agent's scripted greeting is left out.");
  if (turns.slice(Number(isGreeted)).some(({ role }) => role !== 'user')) {
    gaps.push("It starts in the middle of a conversation. The user's lines are scripted, but the agent's cannot be.");
  }
  return scriptOf(turns.flatMap(({ role, content }) => (role === 'user' && wordsOf(content)) || []));
}
