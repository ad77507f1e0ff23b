import { sleep } from '../util/async.ts';
import type { AdapterHost } from './adapter.ts';

const CHECKED_ANSWERS = 3;
const PAUSE_MS = 300;

/** Pauses after a run's first answers. A message that follows an answer then shows, and is not taken for the next one. */
export async function pauseAfterFirstAnswers(answersSoFar: number, host: AdapterHost): Promise<void> {
  if (answersSoFar < CHECKED_ANSWERS) await host.untimed(sleep(PAUSE_MS, host.signal));
}
