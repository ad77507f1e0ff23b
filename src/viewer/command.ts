import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Option } from 'commander';
import { answering, type CommonFlags, command, findProjectRoot, wholeNumber } from '../command/command.ts';
import { interruption } from '../command/interrupt.ts';
import { note, print } from '../command/output.ts';
import { toJsonText } from '../format/json.ts';
import { lines, paint } from '../format/terminal.ts';
import { exportViewer } from './export.ts';
import { startViewer } from './server.ts';

interface Flags extends CommonFlags {
  baseline?: string;
  real?: string;
  port?: number;
  open: boolean;
  out?: string;
  label?: boolean;
  criterion?: string;
}

const NOT_FOR_RATERS = ['baseline', 'real', 'out'];

const write = answering(async (run: string | undefined, out: string, flags: Flags) => {
  const written = await exportViewer(out, { ...flags, run, root: findProjectRoot(flags) });
  return { json: written, text: lines(`Wrote run ${written.runId} to ${out}.`, written.leftOut) };
});

async function serve(run: string | undefined, flags: Flags): Promise<void> {
  const { url, close } = await startViewer({
    ...flags,
    label: flags.criterion ?? flags.label,
    run,
    root: findProjectRoot(flags),
  });
  const stop = once(interruption(), 'abort');
  await print(`${flags.json ? toJsonText({ url }) : url}\n`);
  note(paint('dim', 'The viewer is running. Ctrl-C stops it.'));
  if (flags.open && process.stdout.isTTY) openBrowser(url);
  await stop;
  await close();
}

export default command(
  'view',
  'Read, compare and label conversations in the browser',
  'view',
  'view latest --baseline baselines/main.json',
  'view latest --out report.html',
  'view latest --label',
)
  .argument('[run]', 'an id, a unique prefix of one, or latest (default: the list of runs)')
  .option('--baseline <run or file>', 'start on the comparison with this')
  .option('--real <run>', 'compare the simulated users with this run of real ones')
  .addOption(new Option('--label', 'serve only the pages for raters, with no verdict').conflicts(NOT_FOR_RATERS))
  .addOption(new Option('--criterion <name>', 'the same, starting on this question').conflicts(NOT_FOR_RATERS))
  .option('--port <n>', 'the port on 127.0.0.1 (default: 7727, or a free one)', wholeNumber(0, 65_535))
  .option('--no-open', 'do not open a browser')
  .addOption(new Option('--out <file>', 'write one self-contained .html file instead of serving').conflicts('port'))
  .action(function (run: string | undefined, flags: Flags) {
    return flags.out === undefined ? serve(run, flags) : write.call(this, run, flags.out, flags);
  });

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  // Not `start`, whose shell would read the URL.
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

/** Where there is no browser nothing happens, and the URL has been printed. */
function openBrowser(url: string): void {
  const [program = 'xdg-open', ...args] = OPENERS[process.platform] ?? [];
  spawn(program, [...args, url], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}
