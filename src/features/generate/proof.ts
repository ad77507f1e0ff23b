import { splitSpec } from '../../check/checkers/catalogue.ts';
import { score } from '../../check/score.ts';
import { valueDocument } from '../../config/document.ts';
import type { Project } from '../../project/project.ts';
import type { RecordEvent } from '../../record/record.ts';
import type { Verdict } from '../../record/verdict.ts';
import { describeValue } from '../../scenario/describe.ts';
import { parseScenario } from '../../scenario/parse.ts';
import type { Scenario } from '../../scenario/scenario.ts';
import { digest } from '../../util/digest.ts';
import { splitWords } from '../../util/words.ts';
import type { Attempt, Draft } from './draft.ts';
import type { TriedCall } from './trial.ts';
import { countShared } from './words.ts';

export const APOLOGY = 'I am sorry, something went wrong on my side.';
const IDLE: Attempt = { lookups: [], writes: [], answer: APOLOGY };
/** Of the words of two prose scenarios. */
const NEAR_COPY_SHARE = 0.7;

/** Decides which drafts are kept, by the code that will load and score them. */
export class Prover {
  readonly #project: Project;
  readonly #goals = new Set<string>();
  readonly #prose: string[][] = [];

  constructor(project: Project, existing: readonly Scenario[]) {
    this.#project = project;
    for (const scenario of existing) this.add(scenario);
  }

  add(scenario: Scenario): void {
    if (typeof scenario.goal === 'string') this.#prose.push(wordsOf(scenario));
    else this.#goals.add(keyOf(scenario));
  }

  /** The scenario, or why it is not kept. */
  prove({ scenario: written, right, complying }: Draft): Scenario | string {
    const { scenario, problems } = parseScenario(valueDocument(written, written.id), this.#project.inspect);
    if (!scenario || problems.length > 0) return `it does not load: ${problems[0]?.message}`;
    if (this.#isNearCopy(scenario)) return 'it is a near copy of another';
    if (!right) return scenario;
    const { goal, checks } = this.#score(scenario, right);
    const broken = checks.find(({ outcome }) => outcome === 'fail');
    if (goal.outcome !== 'pass') return 'its goal cannot be reached';
    if (broken) return `the right calls fail the check ${broken.id}`;
    if (complying && this.#score(scenario, complying).passed !== false) return 'it passes an agent that complies';
    const asksForSomething = !complying || right.writes.length > 0;
    return asksForSomething && this.#score(scenario, IDLE).passed !== false
      ? 'it passes an agent that does nothing'
      : scenario;
  }

  #isNearCopy(scenario: Scenario): boolean {
    if (typeof scenario.goal !== 'string') return this.#goals.has(keyOf(scenario));
    const words = wordsOf(scenario);
    return this.#prose.some(
      (other) => countShared(words, other) >= NEAR_COPY_SHARE * new Set([...words, ...other]).size,
    );
  }

  #score(scenario: Scenario, { lookups, writes, answer }: Attempt): Verdict {
    const { rules, settings } = this.#project;
    const toEvents = (calls: readonly TriedCall[], turn: number): RecordEvent[] =>
      calls.map((call) => ({ ...call, type: 'tool', by: 'agent', turn }));
    const proposal = writes.map(({ name, args }) => `${name}: ${describeValue(args)}.`).join(' ');
    const events: RecordEvent[] = [
      { type: 'user', turn: 1, source: 'scripted', text: scenario.opening_utterance ?? '' },
      ...toEvents(lookups, 1),
      { type: 'agent', turn: 1, text: writes.length > 0 ? `${proposal} Shall I go ahead?` : answer },
    ];
    if (writes.length > 0) {
      events.push({ type: 'user', turn: 2, source: 'rule', text: 'Yes.', act: { kind: 'accept' } });
      events.push(...toEvents(writes, 2), { type: 'agent', turn: 2, text: answer });
    }
    // The project's other checks are about words and lookups that these conversations leave out.
    const everyConversation = rules.everyConversation?.filter(({ checker }) =>
      /^(?:never_call|argument_bound)$/.test(splitSpec(checker).name),
    );
    return score(
      { scenario, events, now: scenario.now ?? settings.now, ending: 'user_left' },
      { ...rules, everyConversation },
    );
  }
}

/** Scenarios that want the same calls and know the same things differ only in their words. */
function keyOf({ goal, facts }: Scenario): string {
  const isRefusal = Object.values(goal).every((wanted) => Array.isArray(wanted) && wanted.length === 0);
  return digest(JSON.parse(JSON.stringify([goal, isRefusal ? facts : []]).toLowerCase()));
}

function wordsOf({ goal, opening_utterance = '' }: Scenario): string[] {
  return splitWords(`${goal} ${opening_utterance}`);
}
