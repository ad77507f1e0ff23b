import type { ModelMessage } from '../model/model.ts';
import type { Message } from '../record/messages.ts';
import { describeFacts, intentAt } from '../scenario/describe.ts';
import type { Scenario } from '../scenario/scenario.ts';
import { seededRandom } from '../stats/random.ts';
import type { JsonObject } from '../util/json.ts';
import { fillParagraphs } from '../util/template.ts';
import type { Prompts } from './prompts.ts';

export type UserBrief = Record<string, string>;

/** The user's brief before and after it changes its mind. They are one object if it never does. */
export type UserBriefs = { briefBefore: UserBrief; briefAfter: UserBrief; mindChangesAt: number; seed: number };

export function describeBriefs(scenario: Scenario, facts: JsonObject): UserBriefs {
  const mindChangesAt = scenario.earlier_goal?.until_turn ?? 1;
  const briefBefore = userBriefAt(scenario, facts, 1);
  const briefAfter = mindChangesAt > 1 ? userBriefAt(scenario, facts, mindChangesAt) : briefBefore;
  return { briefBefore, briefAfter, mindChangesAt, seed: scenario.seed };
}

/** All that the scenario tells the user at a turn. The goal's checks, `context` and `expect` are not among it. */
function userBriefAt(scenario: Scenario, facts: JsonObject, turn: number): UserBrief {
  return {
    persona: scenario.persona,
    goal: intentAt(scenario, turn),
    facts: describeFacts(facts),
    examples: scenario.style_examples.map((example) => `- ${example}`).join('\n'),
    instructions: scenario.instructions ?? '',
  };
}

/** One trait from each list. Replicates step through the combinations, so that no two share one until all are used. */
export function drawStyle(styles: Prompts['styles'], scenario: Scenario, replicate: number): string {
  const random = seededRandom(`${scenario.id} ${scenario.seed}`);
  let rest = replicate;
  let step = 0;
  const traits = styles.map((list) => {
    step += rest % list.length;
    rest = Math.floor(rest / list.length);
    return list[(Math.floor(random() * list.length) + step) % list.length];
  });
  return traits.join(' ');
}

/**
 * The visible text with roles swapped: alternating, first and last from the user role. A call differs from the one
 * before only at its end, so that providers' prefix caches hit.
 */
export class SwappedHistory {
  readonly #prompts: Prompts;
  readonly #messages: ModelMessage[] = [];
  #read = 0;

  constructor(prompts: Prompts) {
    this.#prompts = prompts;
  }

  /** `notes` go at the very end, for this call only. */
  after(visible: readonly Message[], notes: readonly string[]): ModelMessage[] {
    if (this.#messages.length === 0 && visible[0]?.role !== 'assistant') {
      this.#messages.push({ role: 'user', content: this.#prompts.start });
    }
    for (const { role, content } of visible.slice(this.#read)) {
      if (role === 'user') this.#messages.push({ role: 'assistant', content });
      else
        this.#messages.push({
          role: 'user',
          content: fillParagraphs(this.#prompts.answer, { answer: content || '…' }),
        });
    }
    this.#read = visible.length;
    if (notes.length === 0) return this.#messages;
    return this.#messages.with(-1, { role: 'user', content: [this.#messages.at(-1)?.content, ...notes].join('\n\n') });
  }
}
