// One turn of the simulated user, after a request or a summary that a person wrote.
import { play, sample } from './play.mjs';
import { acts, hasValue, inWords, NOW, slotValues } from './sgd.mjs';

const isPlain = (value) => !['True', 'False', 'dontcare', 'None'].includes(value);

export async function playOneTurn(dialogues, user, { count, offset }) {
  const all = dialogues.flatMap(({ dialogue_id, turns }) =>
    turns.flatMap((_, index) => caseAt(turns, index)?.map((one) => ({ ...one, id: `${dialogue_id}-${index}` })) ?? []),
  );
  const kinds = ['gives the fact', 'accepts', 'corrects'];
  const cases = kinds.flatMap((kind) =>
    sample(
      all.filter((one) => one.kind === kind),
      count / kinds.length,
      offset,
    ),
  );
  const agent = ({ context, messages }) => (messages.length === 1 ? context.answer : 'One moment.');
  const played = await play(cases.map(toScenario), agent, user);
  return cases.map((one) => {
    const result = played.find(({ scenario }) => scenario === one.id);
    const reply = result.events.findLast(({ type, turn }) => type === 'user' && turn === 2);
    return { ...result, ...one, isRight: reply !== undefined && isRight(one, reply) };
  });
}

function caseAt(turns, index) {
  const [before, turn, after] = [turns[index - 1], turns[index], turns[index + 1]];
  const call = turns.slice(index + 1).find(({ service_call }) => service_call)?.service_call;
  if (turn.speaker !== 'SYSTEM' || !after || !call) return undefined;
  const told = slotValues(acts(after, 'INFORM'));
  const confirmed = slotValues(acts(turn, 'CONFIRM'));
  const requested = acts(turn, 'REQUEST').map(({ slot }) => slot);
  const facts = { ...call.parameters, ...confirmed, ...told };
  const made = (kind, slots) =>
    slots.every((slot) => facts[slot] !== undefined && isPlain(facts[slot]))
      ? [{ kind, method: call.method, opening: before.utterance, answer: turn.utterance, facts, slots }]
      : undefined;
  if (requested.length > 0) return made('gives the fact', requested);
  if (Object.keys(confirmed).length === 0) return undefined;
  if (acts(after, 'AFFIRM').length > 0 && acts(after, 'NEGATE').length === 0) return made('accepts', []);
  const changed = Object.keys(told).filter((slot) => slot in confirmed && confirmed[slot] !== told[slot]);
  return changed.length > 0 ? made('corrects', changed) : undefined;
}

function toScenario({ id, method, opening, answer, facts }) {
  return {
    id,
    now: NOW,
    persona: 'A customer.',
    intent: `I want to ${inWords(method)}.`,
    goal: { [method]: facts },
    facts: Object.fromEntries(Object.entries(facts).filter(([, value]) => isPlain(value))),
    context: { answer },
    opening_utterance: opening,
    max_turns: 2,
  };
}

function isRight({ kind, facts, slots }, { text, act }) {
  const agrees = /\b(?:yes|yeah|yep|sure|correct|confirm\w*|right|ok|okay|good|proceed|go ahead)\b/i.test(text);
  if (kind === 'accepts') return act?.kind === 'accept' && agrees && !/\b(?:no|not)\b/i.test(text);
  const gives = slots.every((slot) => hasValue(text, facts[slot]));
  return gives && (kind === 'gives the fact' || !/^\W*yes/i.test(text));
}
