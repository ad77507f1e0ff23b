// The model-free measures of the User-Sim Index that go beyond how a message is written. They know English phrases only.

import { fold } from '../../check/scalar.ts';
import type { RecordEvent } from '../../record/record.ts';
import { splitWords } from '../../util/words.ts';

const PUSHBACK =
  /\b(?:that(?:'s| is) (?:not (?:right|correct|what|it)|wrong|incorrect)|i (?:already|just) (?:said|told|gave|asked)|i (?:said|meant|told you)|are you sure|not what i|i did(?:n't| not) (?:say|ask)|you already asked)\b|^no,? (?!thank|that(?:'s| is|'ll| will)|nothing|i(?:'m| am) (?:good|fine|all)|problem|worries)\w/;
const UNCERTAINTY =
  /\b(?:maybe|perhaps|probably|not (?:sure|certain)|unsure|i (?:think|guess|believe|suppose|forg[eo]t)|(?:don't|do not|dont|can't|cannot) (?:know|remember|recall)|no idea|idk)\b/;
const AGENT_FAILED =
  /\b(?:sorry|apologi[sz]e|unfortunately|unable|cannot|can't|could(?:n't| not)|not (?:able|available|possible)|error)\b/;
const FRUSTRATION =
  /\b(?:ugh+|useless|ridiculous|unacceptable|terrible|awful|annoy\w+|frustrat\w+|disappoint\w+|seriously|come on|stupid|damn|wtf|sucks)\b|[!?]{2}/;
const ANOTHER_WAY = /\b(?:instead|(?:what|how) about|try|another|other|else|different)\b/;
const EARLY_TURNS = 2;

/** What users do. Shares are null when there is nothing to count. */
export interface Behaviour {
  /** Of the messages: those that contradict or correct the agent. */
  pushback: number | null;
  /** Of the messages: those that hedge, or say that the user does not know. */
  uncertainty: number | null;
  /** The mean share of a user's words that are in its first two messages, where it sent more. Scripted lines count. */
  frontLoading: number | null;
  /** The messages that follow an apology or a "cannot" of the agent's. */
  afterErrors: { count: number; complains: number | null; triesAnotherWay: number | null };
}

export class BehaviourTally {
  readonly #counts = {
    messages: 0,
    pushback: 0,
    uncertainty: 0,
    afterErrors: 0,
    complains: 0,
    tries: 0,
    long: 0,
    early: 0,
  };

  add(events: readonly RecordEvent[]): void {
    const counts = this.#counts;
    let [answer, sent, words, earlyWords] = ['', 0, 0, 0];
    for (const event of events) {
      if (event.type === 'agent') answer = event.text;
      if (event.type !== 'user') continue;
      words += splitWords(event.text).length;
      if (++sent <= EARLY_TURNS) earlyWords = words;
      if (event.source === 'scripted') continue;
      const text = fold(event.text);
      const pushesBack = PUSHBACK.test(text);
      counts.messages++;
      counts.pushback += Number(pushesBack);
      counts.uncertainty += Number(UNCERTAINTY.test(text));
      if (!AGENT_FAILED.test(answer.toLowerCase().replaceAll('’', "'"))) continue;
      counts.afterErrors++;
      counts.complains += Number(pushesBack || FRUSTRATION.test(text));
      counts.tries += Number(ANOTHER_WAY.test(text));
    }
    if (sent <= EARLY_TURNS || words === 0) return;
    counts.long++;
    counts.early += earlyWords / words;
  }

  behaviour(): Behaviour {
    const { messages, pushback, uncertainty, afterErrors, complains, tries, long, early } = this.#counts;
    const share = (part: number, whole: number): number | null => (whole > 0 ? part / whole : null);
    return {
      pushback: share(pushback, messages),
      uncertainty: share(uncertainty, messages),
      frontLoading: share(early, long),
      afterErrors: {
        count: afterErrors,
        complains: share(complains, afterErrors),
        triesAnotherWay: share(tries, afterErrors),
      },
    };
  }
}
