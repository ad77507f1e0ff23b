export interface UserWords {
  /** The request's last message. */
  text: string;
  /** Its earlier messages show that it is this conversation's. */
  isCertain: boolean;
}

/** Model calls that began with a user's words, and were credited to a turn for that reason alone. */
export interface Thread<Owner> extends UserWords {
  turn: Turn<Owner>;
  tools: string;
  hasCalls: boolean;
  /** Turns that had nothing else to wait for during one of its model calls, and so may have made it. */
  idle: Set<Turn<Owner>>;
}

/** A thread that may be another turn's than the one that it was credited to. */
export interface Doubt<Owner> {
  thread: Thread<Owner>;
  rival: Turn<Owner>;
}

/**
 * One turn's model calls. An agent's code may write a prompt that is also another user's message, as when a router gives
 * a worker a standard request. One turn then seems to begin a thread too many, while another sits idle without one.
 */
export class Turn<Owner> {
  readonly owner: Owner;
  readonly message: string;
  readonly threads: Thread<Owner>[] = [];
  /** Resolves when the agent has answered or failed. */
  readonly over: Promise<void>;
  isOver = false;
  requests = 0;
  #pending = 0;
  #resolveOver: () => void = () => {};
  readonly #toolSets = new Set<string>();
  readonly #idleDuring = new Set<Thread<Owner>>();

  constructor(owner: Owner, message: string) {
    this.owner = owner;
    this.message = message;
    this.over = new Promise((resolve) => {
      this.#resolveOver = resolve;
    });
  }

  end(): void {
    this.isOver = true;
    this.#resolveOver();
  }

  /** `words` is for a request that begins a thread. Call what it gives with the reply's outcome, or with none if it failed. */
  noteRequest(tools: string, words: UserWords | undefined, all: readonly Turn<Owner>[]): (hasCalls?: boolean) => void {
    this.requests++;
    this.#pending++;
    this.#toolSets.add(tools);
    if (words) this.threads.push({ ...words, turn: this, tools, hasCalls: false, idle: new Set() });
    const thread = this.threads.findLast((one) => one.tools === tools);
    const idle = (thread && tools ? all : [])
      .filter((one) => one.#pending === 0)
      .map((one) => ({ one, had: one.requests }));
    return (hasCalls) => {
      this.#pending--;
      if (!thread) return;
      // Its retry is no second thread.
      if (hasCalls === undefined && words) return void this.threads.splice(this.threads.indexOf(thread), 1);
      thread.hasCalls ||= hasCalls === true;
      for (const { one, had } of idle) {
        if (one.isOver || one.requests !== had) continue;
        thread.idle.add(one);
        one.#idleDuring.add(thread);
      }
    };
  }

  /** The doubts that name this turn, as a thread's or as its rival. A later request may clear one, until both turns are over. */
  findDoubts(): Doubt<Owner>[] {
    const own = this.threads.length > 1 ? this.threads : [];
    const pairs = [
      ...own.flatMap((thread) => [...thread.idle].map((rival) => ({ thread, rival }))),
      ...[...this.#idleDuring].map((thread) => ({ thread, rival: this })),
    ];
    return pairs.filter(({ thread: { turn, text, tools, hasCalls }, rival }) => {
      if (!hasCalls || (turn.isOver && turn.threads.length < 2)) return false;
      if (turn.threads.every(({ isCertain }) => isCertain)) return false;
      const isRepeated = turn.threads.filter((one) => one.text === text && one.tools === tools).length > 1;
      return isRepeated || !rival.#toolSets.has(tools);
    });
  }
}
