import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { findRoot } from '../config/project-file.ts';
import type { Printable } from '../format/json.ts';
import { toJsonText } from '../format/json.ts';
import { paragraphs, printable, section } from '../format/terminal.ts';
import { withoutSecrets } from '../redact/secrets.ts';
import { EXIT, setExitCode } from './exit.ts';
import { wasInterrupted } from './interrupt.ts';
import { print, reserveStdout } from './output.ts';

export type NextStep = readonly [purpose: string, command: string] | readonly [advice: string];

/** What a command has to say. */
export interface CommandReply {
  /** Printed under `--json`, with its keys in snake_case. Wrap users' own data in `Verbatim`. */
  json: object;
  text: string;
  /** Printed last, whatever a wrapping command adds to the text. */
  next?: readonly NextStep[];
  exitCode?: number;
}

/** The options that every command has. */
export interface CommonFlags {
  json?: boolean;
  project?: string;
}

/** A command with the common options. Its help ends with the examples. */
export function command(name: string, description: string, ...examples: [string, ...string[]]): Command {
  return group(name, description, ...examples)
    .option('--json', 'print one JSON object')
    .option('--project <path>', 'the project file or its folder (default: the nearest)')
    .hook('preAction', reserveStdout);
}

/** A command that only has subcommands. */
export function group(name: string, description: string, ...examples: [string, ...string[]]): Command {
  return new Command(name)
    .description(description)
    .exitOverride()
    .addHelpText('after', `\nExamples:\n${examples.map((example) => `  sparring ${example}`).join('\n')}`);
}

/** Turns a function that returns a reply into a commander action. It gets the arguments, then the options. */
export function answering<Args extends unknown[], Reply extends CommandReply>(
  handler: ((...args: Args) => Reply | Promise<Reply>) & Printable<Reply['json']>,
): (this: Command, ...args: unknown[]) => Promise<void> {
  return async function (...args) {
    const { json, text, next = [], exitCode } = await handler(...(args as Args));
    setExitCode(wasInterrupted() ? EXIT.interrupted : exitCode);
    const whole = paragraphs(text, section('Next', next, Infinity));
    await print(`${this.opts().json ? toJsonText<object>(json) : printable(withoutSecrets(whole))}\n`);
  };
}

/** Where the runs are. Commands that only read them need no project file. */
export function findProjectRoot({ project }: CommonFlags): string {
  if (project === undefined) return findRoot();
  return statSync(project, { throwIfNoEntry: false })?.isFile() ? dirname(resolve(project)) : resolve(project);
}

/** Parses an option's value. */
export function wholeNumber(min = 1, max = 1_000_000): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max.toLocaleString('en')}.`);
  };
}

/** An option that may be given several times. */
export function repeatable(flags: string, description: string): Option {
  return new Option(flags, description).argParser((value: string, earlier: string[] = []) => [...earlier, value]);
}

/** Lists a command's options in this order, under these headings. Any that are not named come last. */
export function groupOptions(command: Command, groups: Record<string, string[]>): void {
  const order = Object.values(groups).flat();
  const rank = (option: Option): number =>
    order.includes(option.name()) ? order.indexOf(option.name()) : order.length;
  for (const option of command.options) {
    const [heading] = Object.entries(groups).find(([, names]) => names.includes(option.name())) ?? [];
    if (heading) option.helpGroup(heading);
  }
  (command.options as Option[]).sort((a, b) => rank(a) - rank(b));
}
