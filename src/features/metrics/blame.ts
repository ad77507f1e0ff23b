import { isFaulted } from '../../record/injected-fault.ts';
import type { ConversationRecord } from '../../record/record.ts';
import { passedOf, type Result } from '../../store/result.ts';

/** Whose fault it is that a conversation did not pass. Only the agent's makes it a failure. */
export interface Blame {
  party: 'agent' | 'simulated_user' | 'infrastructure' | 'unknown';
  explanation: string;
}

/** Undefined for a pass, and for a conversation that nothing has scored. It restates the record, and judges nothing. */
export function assignBlame(record: ConversationRecord, result: Result): Blame | undefined {
  if (!result.verdict || passedOf(result)) return undefined;
  if (passedOf(result) === false) return { party: 'agent', explanation: explainFailure(record, result) };
  const unscored = (party: Blame['party'], why: string): Blame => ({
    party,
    explanation: `${why} So this is neither a pass nor a failure.`,
  });
  const error = record.events.find((event) => event.type === 'user' && event.error !== undefined);
  if (error) return unscored('simulated_user', `A review found that it went against its brief at turn ${error.turn}.`);
  if (record.ending === 'simulator_error') return unscored('simulated_user', 'It could not play its part.');
  if (record.ending === 'infrastructure_error')
    return unscored('infrastructure', 'Something outside the agent failed.');
  return unscored('unknown', 'No verdict could be reached.');
}

function explainFailure({ events }: ConversationRecord, { verdict }: Result): string {
  if (verdict?.goal.basis === 'imported') return 'The program that made the log counted it as a failure.';
  if (events.some(isFaulted)) return 'The scenario injected a fault on purpose, to see how the agent copes.';
  return 'No error of the user or the setup is recorded.';
}
