// Whether a prose goal is decided rightly, on dialogues cut off after a success, a failure or a mere summary.
import { play, sample } from './play.mjs';
import { acts, inWords, NOW } from './sgd.mjs';

const KINDS = { NOTIFY_SUCCESS: true, NOTIFY_FAILURE: false, CONFIRM: false };
const SHARES = { NOTIFY_SUCCESS: 0.5, NOTIFY_FAILURE: 0.3, CONFIRM: 0.2 };
/** The model reads the last few exchanges, as a whole search before them only costs time. */
const EXCHANGES = 3;

export async function playProseGoals(dialogues, model, { count, offset }) {
  const cases = Object.entries(KINDS).flatMap(([kind, isMet]) => {
    const all = dialogues.flatMap(({ dialogue_id, turns }) => {
      const end = turns.findIndex((turn) => acts(turn, kind).length > 0);
      const isFirst = end >= 0 && turns.slice(0, end).every((turn) => acts(turn, 'NOTIFY_SUCCESS').length === 0);
      const method = turns.slice(end).find(({ service_call }) => service_call)?.service_call.method;
      if (!isFirst || !method || /^(?:Find|Search)/.test(method)) return [];
      const texts = turns.slice(Math.max(0, end + 1 - 2 * EXCHANGES), end + 1).map(({ utterance }) => utterance);
      return { id: `${kind}-${dialogue_id}`, kind, isMet, method, texts };
    });
    return sample(all, Math.round(count * SHARES[kind]), offset);
  });
  const agent = ({ context, messages }) => context.texts[messages.length];
  const played = await play(cases.map(toScenario), agent, { provider: 'rules', goal_check: model, stall_after: 10 });
  return cases.map((one) => {
    const result = played.find(({ scenario }) => scenario === one.id);
    return { ...result, ...one, isRight: result.verdict.passed === one.isMet };
  });
}

function toScenario({ id, method, texts }) {
  const [opening_utterance, ...later] = texts.filter((_, index) => index % 2 === 0);
  return {
    id,
    now: NOW,
    persona: 'A customer.',
    goal: `I want to ${inWords(method)}.`,
    hold_open: true,
    max_turns: later.length + 1,
    context: { texts },
    opening_utterance,
    interruptions: later.map((utterance, index) => ({ at_turn: index + 2, utterance })),
  };
}
