import type { ConversationRecord } from '../../record/record.ts';
import { credentialsIn, passwordsInAnswer } from '../../redact/credentials.ts';
import type { PrivateValue } from '../../redact/private-values.ts';
import { listExchanges } from './exchanges.ts';

/** A line may hold a password that only the question before it, or a tool's argument, shows to be one. */
export function credentialsGiven({ events }: ConversationRecord): PrivateValue[] {
  return [
    ...credentialsIn(events.map((event) => (event.type === 'tool' ? event.args : event.type === 'user' && event.text))),
    ...listExchanges(events).flatMap(({ after, user }) => passwordsInAnswer(after, user?.text ?? '')),
  ];
}
