import { sleep } from '../util/async.ts';
import type { AdapterHost } from './adapter.ts';

const CHECKED_ANSWERS = 3;
const PAUSE_MS = 300;

/** Pauses after a run's first answers, to catch an agent that sends a second message before it passes for the next answer. */
export async function pauseAfterFirstAnswers(answersSoFar: number, host: AdapterHost): Promise<void> {
  if (answersSoFar < CHECKED_ANSWERS) await host.untimed(sleep(PAUSE_MS, host.signal));
}
