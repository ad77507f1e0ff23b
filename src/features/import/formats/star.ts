import type { Json } from '../../../util/json.ts';
import { asFields, asList, asText, decodedTwice, type Fields, quoted } from '../../../wire/fields.ts';
import type { Item } from '../../../wire/items.ts';
import { call, omitted, result, said } from '../../../wire/items.ts';
import type { Logged } from '../logged.ts';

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
      return [call(undefined, event.APIName, argumentsOf(event.Constraints))];
    case 'KnowledgeBase/return_item':
      return result(undefined, event.APIName, { Item: event.Item ?? null, TotalItems: event.TotalItems ?? null });
    case 'User/complete':
      return [];
    default:
      return [omitted(`STAR event ${quoted(action)}, which is not a message`)];
  }
}

/** A field that is constrained more than once gets a list. */
function argumentsOf(constraints: unknown): Fields {
  const values = new Map<string, Json[]>();
  for (const [field, value] of asList(constraints).flatMap((constraint) => Object.entries(asFields(constraint)))) {
    values.set(field, [...(values.get(field) ?? []), decodedTwice(value)]);
  }
  return Object.fromEntries([...values].map(([field, list]) => [field, list.length === 1 ? list[0] : list]));
}
