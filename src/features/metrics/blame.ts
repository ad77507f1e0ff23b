import type { ConversationRecord } from '../../record/record.ts';
import { passedOf, type Result } from '../../store/result.ts';

/** Whose fault it is that a conversation did not pass. Only the agent's counts against the pass rate. */
export interface Blame {
  party: 'agent' | 'simulated_user' | 'infrastructure' | 'unknown';
  explanation: string;
}

/** Undefined for a pass, and for a conversation that nothing has scored. It restates the record, and judges nothing. */
export function assignBlame(record: ConversationRecord, result: Result): Blame | undefined {
  if (!result.verdict || passedOf(result)) return undefined;
  if (passedOf(result) === false) {
    const explanation =
      result.verdict.goal.basis === 'imported'
        ? 'The program that made the log counted it as a failure.'
        : 'It counts as a failure, and no error of the user or the setup is recorded.';
    return { party: 'agent', explanation };
  }
  const unscored = (party: Blame['party'], why: string): Blame => ({
    party,
    explanation: `${why} It counts neither for nor against the agent.`,
  });
  const error = record.events.find((event) => event.type === 'user' && event.error !== undefined);
  if (error) return unscored('simulated_user', `A review found that it went against its brief at turn ${error.turn}.`);
  if (record.ending === 'simulator_error') return unscored('simulated_user', 'It could not play its part.');
  if (record.ending === 'infrastructure_error')
    return unscored('infrastructure', 'Something outside the agent failed.');
  return unscored('unknown', 'No verdict could be reached.');
}
