import type { AgentEvent, UserEvent } from '../record/record.ts';
import type { QuestionForm } from './text/question-forms.ts';

/** One narrow question about a few messages, for what patterns cannot settle. */
export interface Question {
  /** Completes "cannot tell whether …". */
  whether: string;
  form: QuestionForm;
  messages: readonly (UserEvent | AgentEvent)[];
  /** What the question is about, under the name that the form's examples give it. */
  subject?: Record<string, string>;
  /** Its messages may hold what a ban protects, so no reason quotes them. */
  isPrivate?: true;
  /** Whether an answer makes `whether` true. Undefined when it settles nothing. */
  read(answer: string): boolean | undefined;
  /** For an answer that small models often get wrong: another question, which has to come out the same. */
  confirmation?(answer: string): Question | undefined;
}

/** What is known, or else the question that would decide it. */
export type Truth = boolean | Question;

/** The judge's answer, if it has given one. Otherwise the question itself. */
export type Ask = (question: Question) => Truth;

/** The questions about one conversation. Checks read the answers, and add the questions that they are waiting for. */
export class Questions {
  readonly open: Question[] = [];
  /** Text says why there is no answer. */
  readonly #answers = new Map<string, boolean | string>();

  answerTo(question: Question): boolean | string | undefined {
    return this.#answers.get(keyOf(question));
  }

  settle(question: Question, answer: boolean | string): void {
    this.#answers.set(keyOf(question), answer);
  }
}

function keyOf({ whether, form, subject, messages }: Question): string {
  return JSON.stringify([whether, form.task, subject, messages.map(({ type, text }) => [type, text])]);
}

export function not(truth: Truth): Truth {
  return typeof truth === 'boolean' ? !truth : truth;
}

/** True if any is. A question is passed on only when nothing that is known settles the matter. */
export function some<Item>(items: Iterable<Item>, test: (item: Item) => Truth): Truth {
  let open: Question | undefined;
  for (const item of items) {
    const truth = test(item);
    if (truth === true) return true;
    open ||= truth || undefined;
  }
  return open ?? false;
}

export function all(...truths: Truth[]): Truth {
  return not(some(truths, not));
}

export function any(...truths: Truth[]): Truth {
  return some(truths, (truth) => truth);
}
