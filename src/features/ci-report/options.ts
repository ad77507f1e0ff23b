import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import { InputError } from '../../util/errors.ts';
import { checkOutputFile, type OutputKind } from '../../util/output-file.ts';
import type { ReportSubject } from './test-cases.ts';

export interface ReportFlags {
  junit?: string;
  markdown?: string;
}

const JUNIT: OutputKind = { name: 'a JUnit report', start: /^<\?xml [^>]*>\s*<testsuites name="sparring"/ };
const MARKDOWN: OutputKind = {
  name: 'a summary',
  start:
    /^## (Gate: [A-Z\\_]+|Comparison: [a-z ]+|Run( \([a-z ]+\))?: [\d,]+ of [\d,]+ passed.*|✅ No regression found|❌ Regression|⚠️ (Not enough evidence|No drop in passes found, but a check is broken))\r?\n/,
};

export function addReportOptions(command: Command): Command {
  return command
    .option('--junit <file>', 'also write JUnit XML')
    .option('--markdown <file>', 'also write a summary for a pull request');
}

/** Commands that call models ask this first, so that a wrong path costs nothing. */
export function checkReportFiles({ junit, markdown }: ReportFlags, ...otherOutputs: string[]): void {
  if (junit !== undefined) checkOutputFile(junit, JUNIT);
  if (markdown !== undefined && !isStepSummary(markdown)) checkOutputFile(markdown, MARKDOWN);
  const paths = [junit, markdown, ...otherOutputs].flatMap((file) => (file ? resolve(file) : []));
  const shared = paths.find((path, index) => paths.indexOf(path) < index && !path.startsWith('/dev/'));
  if (shared) throw new InputError({ file: shared, message: 'Two options write to this file. Give each its own.' });
}

export async function writeReports(flags: ReportFlags, subject: ReportSubject): Promise<void> {
  const { junit, markdown } = flags;
  checkReportFiles(flags);
  if (junit) write(junit, (await import('./junit.ts')).renderJunit(subject));
  if (markdown) write(markdown, (await import('./markdown.ts')).renderMarkdown(subject));
}

/** GitHub's job summary is shared with the step's other commands, so it is added to. */
function isStepSummary(path: string): boolean {
  return path !== '' && path === process.env.GITHUB_STEP_SUMMARY;
}

/** In place, because CI systems hand out files that they hold open, and /dev/stdout is a fair name too. */
function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { flag: isStepSummary(path) || path.startsWith('/dev/std') ? 'a' : 'w' });
}
