import type { Bill } from '../cassette/bill.ts';
import type { Cassette } from '../cassette/cassette.ts';
import type { Job, Outcome } from './play.ts';
import type { Work } from './venue.ts';

/** A conversation that has yet to be stored, through all its tries. */
export interface Task {
  job: Job;
  work: Work;
  /** Called once it is stored, or will never start. */
  done(): void;
  /** From its first try. */
  opened?: { cassette: Cassette; bill: Bill; release(): void };
  /** When the turn began that timed out among other conversations. */
  timedOutFrom?: number;
  /** A timeout alone that does not stand yet, because the agent may have been busy with abandoned turns. */
  unconfirmed?: Outcome;
  /** Whatever its next try alone gives, stands. */
  isLastTry?: boolean;
  /** How often it was alone, and was lost when other code was stopped. */
  losses?: number;
  /** It is not played again, but stored as unscored for this reason. */
  givenUp?: string;
}
