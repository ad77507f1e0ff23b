interface Label {
  id?: string;
  name?: string;
}

interface Waiting<Call> extends Label {
  call: Call;
  batch: number;
}

/** A call that is still unanswered after this many others stays so, which keeps pairing linear. */
const MAX_WAITING = 1000;

/** Tool calls that wait for their results. Logs reuse ids, leave them out, or give the two sides different ones. */
export class OpenCalls<Call> {
  readonly #waiting: Waiting<Call>[] = [];
  #batch = 0;
  #answered = false;

  /** Calls that are made side by side form a batch. */
  add({ id, name }: Label, call: Call, startsBatch = false): void {
    if (startsBatch || this.#answered) this.#batch++;
    this.#answered = false;
    if (this.#waiting.push({ id, name, call, batch: this.#batch }) > MAX_WAITING) this.#waiting.shift();
  }

  /** The call that a result answers: by id, else by the tool's name, else by order within the latest batch. */
  take({ id, name }: Label): Call | undefined {
    this.#answered = true;
    const byId = id === undefined ? undefined : this.#takeWhere((waiting) => waiting.id === id);
    if (byId !== undefined) return byId;
    return this.#takeWhere((waiting) => (name === undefined ? waiting.batch === this.#batch : waiting.name === name));
  }

  /** The earliest match in the latest batch that has one. */
  #takeWhere(matches: (waiting: Waiting<Call>) => boolean): Call | undefined {
    const latest = this.#waiting.findLast(matches);
    if (!latest) return undefined;
    const index = this.#waiting.findIndex((waiting) => waiting.batch === latest.batch && matches(waiting));
    return this.#waiting.splice(index, 1)[0]?.call;
  }
}
