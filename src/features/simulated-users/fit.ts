import { isPolite, isQuestion } from '../../check/text/manner.ts';
import type { StoredRun } from '../../store/stored-run.ts';
import { MAX_WORDS, type Manner } from '../../user/manner.ts';
import { InputError } from '../../util/errors.ts';
import { replaceFile } from '../../util/files.ts';
import { checkOutputFile } from '../../util/output-file.ts';
import { counted } from '../../util/text.ts';
import { splitWords } from '../../util/words.ts';

const HEADER = '# How people write, from sparring simulated-users --fit. It holds none of their words.';
const MIN_MESSAGES = 30;
const QUANTILES = 19;

/** How the users of a run write, in figures alone. */
export function fitManner(run: StoredRun): Manner {
  if (run.manifest.simulated_user) {
    throw new InputError(
      `The users of run ${run.id} were simulated. Import people's conversations, and name that run.`,
    );
  }
  const [opening, later]: [number[], number[]] = [[], []];
  let [questions, polite] = [0, 0];
  for (const result of run.results()) {
    for (const event of run.conversation(result).events) {
      if (event.type !== 'user' || event.source === 'scripted') continue;
      (event.turn > 1 ? later : opening).push(Math.min(Math.max(splitWords(event.text).length, 1), MAX_WORDS));
      questions += Number(isQuestion(event.text));
      polite += Number(isPolite(event.text));
    }
  }
  const count = opening.length + later.length;
  if (count < MIN_MESSAGES) {
    throw new InputError(
      `Run ${run.id} has ${counted(count, 'unscripted message')} from users, and a manner takes ${MIN_MESSAGES}.`,
    );
  }
  const share = (part: number): number => Math.round((100 * part) / count) / 100;
  return {
    opening_words: listQuantiles(opening.length > 0 ? opening : later),
    later_words: listQuantiles(later.length > 0 ? later : opening),
    questions: share(questions),
    polite: share(polite),
  };
}

export function writeManner(file: string, manner: Manner): void {
  checkOutputFile(file, { name: 'a manner', start: /^# How people write/ });
  const lines = Object.entries(manner).map(([key, value]) => `${key}: ${JSON.stringify(value).replaceAll(',', ', ')}`);
  replaceFile(file, `${[HEADER, ...lines].join('\n')}\n`);
}

function listQuantiles(lengths: readonly number[]): number[] {
  const sorted = new Uint32Array(lengths).sort();
  return Array.from(
    { length: QUANTILES },
    (_, at) => sorted[Math.floor(((at + 1) / (QUANTILES + 1)) * sorted.length)] ?? 1,
  );
}
