import { ENDINGS } from '../../../record/ending.ts';
import { readExportedEvents } from '../../../record/exported-events.ts';
import type { Json } from '../../../util/json.ts';
import { asFields, asIndex, asList, asText, decodedTwice, type Fields, quoted } from '../../../wire/fields.ts';
import { call, type Item, omitted, result, said } from '../../../wire/items.ts';
import { readMessages } from '../../../wire/message.ts';
import type { Logged } from '../logged.ts';

/** A line that `runs export` wrote. Its verdict is not imported, because the line does not say which checks gave it. */
export function readExported(entry: Fields, skip: (reason: string) => void): Logged[] | undefined {
  const ending = ENDINGS.find((name) => name === entry.ending);
  const id = asText(entry.scenario);
  if (!ending || id === undefined || !Array.isArray(entry.messages)) return undefined;
  const items = readMessages(entry.messages) ?? [];
  if (typeof entry.passed === 'boolean') skip('verdict of an exported conversation');
  const events = entry.events === undefined ? undefined : readExportedEvents(entry.events);
  if (entry.events !== undefined && !events) skip('exported events in an unknown shape');
  return [{ format: 'sparring', id, replicate: asIndex(entry.replicate), items, events, ending }];
}

/** A dialogue of the DUO corpus. */
export function readDuo(entry: Fields): Logged[] | undefined {
  if (!Array.isArray(entry.dialogue)) return undefined;
  const messages = entry.dialogue.map(asFields).map((message) => ({ role: message.speaker, ...message }));
  const items = readMessages(messages);
  return items && [{ format: 'duo', id: asText(entry.dialogue_id), items }];
}

/** A dialogue of the STAR corpus, in which a person plays the assistant. */
export function readStar(entry: Fields): Logged[] | undefined {
  const id = asText(entry.DialogueID);
  if (id === undefined || !Array.isArray(entry.Events)) return undefined;
  const items = entry.Events.map(asFields).flatMap(readEvent);
  return [{ format: 'star', id, items, ending: entry.CompletionLevel === 'Complete' ? 'user_left' : 'unanswered' }];
}

function readEvent(event: Fields): Item[] {
  const action = `${asText(event.Agent)}/${asText(event.Action)}`;
  switch (action) {
    case 'User/utter':
      return said('user', event.Text);
    case 'Wizard/utter':
    case 'Wizard/pick_suggestion':
      return said('agent', event.Text);
    case 'Wizard/query':
      return [call(undefined, event.APIName, readConstraints(event.Constraints))];
    case 'KnowledgeBase/return_item':
      return result(undefined, event.APIName, { Item: event.Item ?? null, TotalItems: event.TotalItems ?? null });
    case 'User/complete':
      return [];
    default:
      return [omitted(`STAR event ${quoted(action)}, which is not a message`)];
  }
}

/** A field that is constrained more than once gets a list. */
function readConstraints(constraints: unknown): Fields {
  const values = new Map<string, Json[]>();
  for (const [field, value] of asList(constraints).flatMap((constraint) => Object.entries(asFields(constraint)))) {
    values.set(field, [...(values.get(field) ?? []), decodedTwice(value)]);
  }
  return Object.fromEntries([...values].map(([field, list]) => [field, list.length === 1 ? list[0] : list]));
}

/** A dialogue of the Schema-Guided Dialogue corpus or MultiWOZ 2.2, in which `SYSTEM` is the agent. */
export function readSgd(entry: Fields): Logged[] | undefined {
  const id = asText(entry.dialogue_id);
  if (id === undefined || !Array.isArray(entry.turns)) return undefined;
  const turns = entry.turns.map(asFields);
  if (!turns.every((turn) => (turn.speaker === 'USER' || turn.speaker === 'SYSTEM') && 'utterance' in turn))
    return undefined;
  const items = turns.flatMap((turn) => [
    ...[turn, ...asList(turn.frames).map(asFields)].flatMap(readServiceCall),
    ...said(turn.speaker === 'USER' ? 'user' : 'agent', turn.utterance),
  ]);
  return [{ format: 'sgd', id, items }];
}

function readServiceCall({ service_call, service_results, actions }: Fields): Item[] {
  if (!service_call) return [];
  const { method, parameters } = asFields(service_call);
  const failed = asList(actions).some((action) => asFields(action).act === 'NOTIFY_FAILURE');
  return [call(undefined, method, parameters), ...result(undefined, method, service_results, failed)];
}
