import type { Random } from '../../stats/random.ts';
import type { Rule } from '../policy/index.ts';
import type { Reader } from './reader.ts';
import type { Records } from './records.ts';
import type { ToolSpec } from './sources.ts';
import type { Trial } from './trial.ts';

/** What every step of generating works from. */
export interface Context {
  rules: readonly Rule[];
  tools: readonly ToolSpec[];
  records: Records;
  /** The project's frozen clock, or else the start of today. */
  now: Date;
  isClockFrozen: boolean;
  /** Undefined without a model. */
  reader?: Reader;
  /** On the initial state. */
  startTrial(): Trial;
  /** The same draws for the same seed and purpose, whatever else was drawn. */
  randomFor(purpose: string): Random;
}
