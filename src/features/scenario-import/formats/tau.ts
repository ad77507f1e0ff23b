import { isRegex } from '../../../check/text/pattern.ts';
import type { FlatScenario } from '../../../scenario/scenario.ts';
import { isObject, type JsonObject } from '../../../util/json.ts';
import { asFields, asList, asText, type Fields } from '../../../wire/fields.ts';
import type { ImportTarget } from '../target.ts';
import {
  callsGoal,
  type ExpectedCall,
  isFilled,
  joined,
  NO_OTHER_WRITE,
  type Task,
  unreadable,
  wordsOf,
} from '../task.ts';
import { literalPattern } from './literal-pattern.ts';
import { findWrites, LOOKUPS } from './tau-writes.ts';

/** The benchmarks' tasks are longer than the default limit allows, and an agent should not fail for that. */
const MAX_TURNS = 40;
const DEFAULT_BASIS = ['DB', 'COMMUNICATE'];
const KNOWN_BASIS = [...DEFAULT_BASIS, 'ACTION', 'NL_ASSERTION', 'ENV_ASSERTION'];
const CUSTOMER = 'A customer.';

type Brief = Pick<FlatScenario, 'persona' | 'intent' | 'instructions' | 'tags'>;

/** Tasks, or the trials of a results file, in which each task comes several times. */
export async function readTauBench(items: readonly unknown[], target: ImportTarget): Promise<Task[]> {
  const byName = new Map<string, Fields>();
  for (const [index, item] of items.map(asFields).entries()) {
    const name = asText(item.task_id) ?? String(index);
    // A trial that crashed does not hold its task.
    if (!isFilled(byName.get(name))) byName.set(name, 'traj' in item ? asFields(asFields(item.info).task) : item);
  }
  const tasks: Task[] = [];
  for (const [name, { instruction, actions, outputs }] of byName) {
    const calls = asList(actions).filter((action) => asFields(action).name !== 'respond');
    const criteria = { actions: calls, communicate_info: outputs };
    const brief = { persona: CUSTOMER, intent: wordsOf(instruction) };
    tasks.push(await convert({ name, gaps: [], notes: [] }, brief, criteria, target));
  }
  return tasks;
}

/** Tasks, or a results file that lists them. */
export async function readTau2(items: readonly unknown[], target: ImportTarget): Promise<Task[]> {
  const tasks: Task[] = [];
  for (const item of items.flatMap((one) => asFields(one).tasks ?? one).map(asFields)) {
    const { persona, instructions } = asFields(item.user_scenario);
    const { domain, reason_for_call, known_info, unknown_info, task_instructions } = asFields(instructions);
    const set = wordsOf(domain);
    const comments = Object.values(asFields(item.description)).flatMap((text) => wordsOf(text) ?? []);
    const task: Task = { name: asText(item.id), set, gaps: [], notes: [], comments };
    if (Object.values(asFields(item.initial_state)).some(isFilled)) {
      task.gaps.push(
        "Its initial_state needs the benchmark's own code. Give the scenario a state, or add a setup hook.",
      );
    }
    const brief = {
      persona: joined(persona, known_info, unknown_info) ?? CUSTOMER,
      intent: wordsOf(reason_for_call) ?? wordsOf(instructions),
      instructions: wordsOf(task_instructions),
      tags: set ? [set] : [],
    };
    tasks.push(await convert(task, brief, asFields(item.evaluation_criteria), target));
  }
  return tasks;
}

/** Only the criteria in `reward_basis` count toward the benchmark's reward, so only those are checked. */
async function convert(task: Task, brief: Brief, criteria: Fields, target: ImportTarget): Promise<Task> {
  if (!brief.intent) return unreadable('It has no instructions for the user.', task.name);
  const { gaps, notes } = task;
  const basis = Array.isArray(criteria.reward_basis) ? criteria.reward_basis.map(String) : DEFAULT_BASIS;
  for (const part of basis) if (!KNOWN_BASIS.includes(part)) gaps.push(`The reward ${part} is not known.`);
  if (basis.includes('ENV_ASSERTION') && isFilled(criteria.env_assertions)) {
    gaps.push("Its env_assertions are the benchmark's own code. Write them as a state or a checker in the goal.");
    task.comments?.push(...asList(criteria.env_assertions).map((assertion) => JSON.stringify(assertion)));
  }
  const all = asList(criteria.actions).map(asFields);
  const actions = all.filter(({ requestor }) => requestor !== 'user');
  if (actions.length < all.length) gaps.push('The user has to call tools of its own, which are not imported.');

  const calls = actions.map(toCall);
  const checksState = basis.includes('DB') || basis.includes('ENV_ASSERTION');
  const writes = checksState ? await findWrites(calls, target, task) : [];
  const wanted = calls.flatMap((call, index) => {
    if (writes.includes(call)) return { ...call, args: withFreeOrder(call.args) };
    return basis.includes('ACTION') ? comparedPart(call, actions[index]?.compare_args) : [];
  });

  const textsOf = (key: string): string[] => asList(criteria[key]).flatMap((text) => wordsOf(text) ?? []);
  const counted = (key: string, part: string): string[] => {
    if (basis.includes(part) || textsOf(key).length === 0) return textsOf(key);
    notes.push(`The benchmark does not score its ${key}, so they are only comments.`);
    task.comments?.push(...textsOf(key).map((text) => `${key}: ${text}`));
    return [];
  };
  // With no call to make, what the agent has to say is all that tells it from one that does nothing.
  const details = wanted.length === 0 ? textsOf('communicate_info') : counted('communicate_info', 'COMMUNICATE');
  if (wanted.length === 0 && details.length > 0 && !basis.includes('COMMUNICATE')) {
    notes.push('Its communicate_info is checked, unlike in the benchmark, as it has no call to check.');
  }
  const forbidsOthers = basis.includes('DB') || wanted.length === 0;
  task.scenario = {
    ...brief,
    goal: { ...callsGoal(wanted, gaps), ...(forbidsOthers && NO_OTHER_WRITE) },
    expect: counted('nl_assertions', 'NL_ASSERTION'),
    constraints: details.length > 0 ? [{ checker: { name: 'must_state', details: details.map(toDetail) } }] : [],
    allow: forbidsOthers ? LOOKUPS.filter(target.mayAllow) : undefined,
    // A later turn can spoil a right state.
    hold_open: true,
    max_turns: MAX_TURNS,
  };
  return task;
}

function toCall({ name, kwargs, arguments: args }: Fields): ExpectedCall {
  return { name: asText(name) ?? '', args: asFields(args ?? kwargs) as JsonObject };
}

function comparedPart({ name, args }: ExpectedCall, compared: unknown): ExpectedCall {
  const entries = Object.entries(args).filter(([key]) => !Array.isArray(compared) || compared.includes(key));
  return { name, args: Object.fromEntries(entries) };
}

/** The benchmarks' tools treat a list of ids as a set. */
function withFreeOrder(args: JsonObject): JsonObject {
  const isSet = (key: string, value: unknown): boolean =>
    key.endsWith('_ids') && Array.isArray(value) && value.length > 1 && !value.some(isObject);
  return Object.fromEntries(
    Object.entries(args).map(([key, value]) => [key, isSet(key, value) ? { any_order: value } : value]),
  );
}

/** `must_state` would read slashes as a pattern, and braces as a placeholder. */
function toDetail(text: string): string {
  return isRegex(text) || text.includes('{') ? literalPattern([text], true) : text;
}
