import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import type { ReportSubject } from '../../report/ci/subject.ts';
import { warn } from '../output.ts';
import type { RunExtension } from '../run-extension.ts';

export interface ReportFlags {
  junit?: string;
  markdown?: string;
}

/** Refuses a folder now, not after the run has been paid for. */
function file(path: string): string {
  if (path && !statSync(path, { throwIfNoEntry: false })?.isDirectory()) return path;
  throw new InvalidArgumentError('Name a file, not a folder.');
}

export function reportOptions(): Option[] {
  return [
    new Option('--junit <file>', 'also write JUnit XML').argParser(file),
    new Option('--markdown <file>', 'also write a summary for a pull request').argParser(file),
  ];
}

export async function writeReports({ junit, markdown }: ReportFlags, subject: ReportSubject): Promise<void> {
  if (junit) write(junit, (await import('../../report/ci/junit.ts')).renderJunit(subject));
  if (markdown) write(markdown, (await import('../../report/ci/markdown.ts')).renderMarkdown(subject));
}

/** In place, because CI systems hand out files that they hold open, and /dev/stdout is a fair name too. */
function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export const reports: RunExtension<ReportFlags> = {
  options: reportOptions(),
  wrap: (next, flags) => async (project, options) => {
    const reply = await next(project, options);
    const { against, gate } = reply.json as ReportSubject;
    if (reply.run || against || gate) await writeReports(flags, { run: reply.run, against, gate });
    else if (flags.junit || flags.markdown) warn('--junit and --markdown report on one run, so nothing was written.');
    return reply;
  },
};
