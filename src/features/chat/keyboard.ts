import { createInterface, type Interface } from 'node:readline';
import { note } from '../../command/output.ts';
import { paint, table } from '../../format/terminal.ts';
import type { Person, PersonAction } from './person.ts';

const COMMAND = /^\/(save|quit|exit|auto|next|help)(?:\s+(.*))?$/s;
const HELP = [
  ['/save [id]', 'end the conversation, and save it as a scenario'],
  ['/auto', "have the scenario's own user take this turn"],
  ['/next', "end this visit, and begin the scenario's next"],
  ['/quit', 'end the conversation, as Ctrl-D does'],
  ['//text', 'send /text'],
];

/** A person's messages and commands, a line each, from a terminal or a pipe. */
export class Keyboard implements Person {
  readonly isInteractive = Boolean(process.stdin.isTTY && process.stderr.isTTY);
  /** Set by /save. */
  save: { id?: string } | undefined;
  readonly #hasScenario: boolean;
  readonly #describeVisit: ((visit: number) => string) | undefined;
  #visit: number | undefined;
  #reader: { prompt: Interface; lines: AsyncIterator<string> } | undefined;
  #isClosed = false;
  #isAsking = false;
  #isOutOfStep = false;

  /** `describeVisit` is for a scenario with later visits. */
  constructor({ hasScenario, describeVisit }: { hasScenario: boolean; describeVisit?(visit: number): string }) {
    this.#describeVisit = describeVisit;
    this.#hasScenario = hasScenario;
  }

  async next(scripted: string | undefined, visit?: number): Promise<PersonAction> {
    if (visit && visit !== this.#visit && this.#describeVisit) note(`\n${this.#describeVisit(visit)}\n`);
    this.#visit = visit;
    if (scripted && this.isInteractive) note(paint('dim', `The scenario's line here, which /auto sends: ${scripted}`));
    while (!this.#isOutOfStep) {
      const line = await this.ask(paint('cyan', '> '));
      if (line === undefined) break;
      const [, name, id] = COMMAND.exec(line) ?? [];
      if (name === 'save') this.save = { id };
      if (name === 'save' || name === 'quit' || name === 'exit') break;
      if (name === 'help') note(table(HELP));
      else if (name === 'next' && this.#describeVisit) return { type: 'leave', ends: 'visit' };
      else if (name === 'next') note('/next needs a scenario with visits. To send it as a message, type //next');
      else if (name && this.#hasScenario) return { type: 'auto' };
      else if (name) note('/auto needs a scenario. Start with: sparring chat SCENARIO');
      else if (line) return { type: 'say', text: line.replace(/^\/(?=\/)/, '') };
    }
    return { type: 'leave', ends: 'conversation' };
  }

  onRestart(): void {
    note(paint('yellow', 'The conversation starts again, and your messages are sent while the answers stay the same.'));
  }

  onDeparture(turn: number): void {
    note(paint('yellow', `The agent has answered otherwise, so your messages from turn ${turn} were not sent again.`));
    // The lines that wait in a pipe were written for the earlier answers.
    this.#isOutOfStep = !this.isInteractive;
  }

  /** Undefined once the input has ended. */
  async ask(question: string): Promise<string | undefined> {
    this.#reader ??= this.#open();
    const { prompt, lines } = this.#reader;
    if (this.isInteractive && !this.#isClosed) {
      prompt.setPrompt(question);
      prompt.prompt();
    }
    this.#isAsking = true;
    const { done, value } = await lines.next();
    this.#isAsking = false;
    return done ? undefined : value.trim();
  }

  close(): void {
    this.#reader?.prompt.close();
  }

  #open(): { prompt: Interface; lines: AsyncIterator<string> } {
    const output = this.isInteractive ? process.stderr : undefined;
    const prompt = createInterface({ input: process.stdin, output, crlfDelay: Infinity });
    prompt.on('close', () => (this.#isClosed = true));
    // A terminal that is being read turns Ctrl-C into a key, which would not stop an agent that hangs.
    prompt.on('SIGINT', () => (this.#isAsking ? prompt.close() : process.kill(process.pid, 'SIGINT')));
    return { prompt, lines: prompt[Symbol.asyncIterator]() };
  }
}
