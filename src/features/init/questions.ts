import { createInterface, type Interface } from 'node:readline';
import { EXIT, exitWith } from '../../command/exit.ts';
import { note } from '../../command/output.ts';
import { paint, printable } from '../../format/terminal.ts';
import { InputError } from '../../util/errors.ts';
import { suggest } from '../../util/suggest.ts';

const MAX_LISTED = 30;

/** Questions on a terminal. Ctrl-C or Ctrl-D ends the process, so ask before anything is written. */
export class Prompter {
  readonly #terminal: Interface = createInterface({ input: process.stdin, output: process.stderr });
  // Unlike `question`, this keeps lines that are typed or pasted ahead.
  readonly #lines = this.#terminal[Symbol.asyncIterator]();

  /** Asks again for as long as `read` throws an `InputError`. */
  async ask<T>(question: string, read: (answer: string) => T | Promise<T>): Promise<T> {
    for (;;) {
      this.#terminal.setPrompt(`${printable(paint('bold', question))} `);
      this.#terminal.prompt();
      const { done, value } = await this.#lines.next();
      if (done) {
        note('');
        exitWith(EXIT.interrupted);
      }
      try {
        // A file that is dragged into a terminal comes in quotes.
        return await read(value.trim().replace(/^(['"])(.*)\1$/, '$2'));
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        note(paint('red', error.message));
      }
    }
  }

  /** By number or by name. Enter takes the first. */
  choose<Name extends string>(
    question: string,
    names: readonly Name[],
    about: Partial<Record<Name, string>> = {},
  ): Promise<Name> {
    note(`\n${paint('bold', question)}`);
    for (const [index, name] of names.slice(0, MAX_LISTED).entries()) note(`  ${index + 1}. ${about[name] ?? name}`);
    if (names.length > MAX_LISTED) note(`  or type the name of one of ${names.length - MAX_LISTED} more`);
    return this.ask('Choose [1]:', (answer) => {
      const chosen = names.find((name) => name === answer) ?? names[Number(answer || 1) - 1];
      if (chosen) return chosen;
      throw new InputError(/^\d+$/.test(answer) ? `Give a number from 1 to ${names.length}.` : suggest(answer, names));
    });
  }

  close(): void {
    this.#terminal.close();
  }
}
