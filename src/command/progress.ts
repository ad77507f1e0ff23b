import { paint } from '../format/terminal.ts';
import type { Progress, RunControls } from '../run/options.ts';
import { counted, shorten } from '../util/text.ts';
import { wasInterrupted } from './interrupt.ts';
import { note, setStatusLine } from './output.ts';

const REDRAW_MS = 100;
const LOG_EVERY_MS = 10_000;
const MAX_ERRORS_SHOWN = 3;

/** A redrawn line on a terminal, and a line every few seconds in a log. */
export function liveProgress(): Pick<RunControls, 'onStart' | 'onResult'> {
  const errors = new Set<string>();
  let lastShown = 0;
  function show({ done, planned, scored, passed }: Progress): void {
    const interval = process.stderr.isTTY ? REDRAW_MS : LOG_EVERY_MS;
    if (done === planned) setStatusLine('');
    if (done === planned || performance.now() - lastShown < interval) return;
    lastShown = performance.now();
    const text = `${done} of ${planned}: ${passed} passed, ${scored - passed} failed, ${done - scored} unscored`;
    if (process.stderr.isTTY) setStatusLine(text);
    else note(text);
  }
  return {
    onStart({ system }, progress) {
      note(paint('dim', `Running ${counted(progress.planned - progress.done, 'conversation')} with ${system.name}…`));
      lastShown = process.stderr.isTTY ? -Infinity : performance.now();
      show(progress);
    },
    onResult({ scenario, error }, progress) {
      // An agent that is down or misshapen is named at once, not after the whole suite.
      if (error && !errors.has(error) && errors.size < MAX_ERRORS_SHOWN && !wasInterrupted()) {
        errors.add(error);
        note(`${paint('red', scenario)}: ${shorten(error, 600)}`);
      }
      show(progress);
    },
  };
}
