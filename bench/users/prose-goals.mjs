// Whether a prose goal is decided rightly, on dialogues cut off after a success, a failure or a mere summary.
import { readFileSync } from 'node:fs';
import { play, sample } from './play.mjs';
import { acts, inWords, NOW } from './sgd.mjs';

const KINDS = { NOTIFY_SUCCESS: true, NOTIFY_FAILURE: false, CONFIRM: false };
const SHARES = { NOTIFY_SUCCESS: 0.5, NOTIFY_FAILURE: 0.3, CONFIRM: 0.2 };
/** The model reads the last few exchanges, as a whole search before them only costs time. */
const EXCHANGES = 3;

export function playProseGoals(dialogues, model, { count, offset }) {
  const cases = Object.entries(KINDS).flatMap(([kind, isMet]) => {
    const all = dialogues.flatMap(({ dialogue_id, turns }) => {
      const end = turns.findIndex((turn) => acts(turn, kind).length > 0);
      const isFirst = end >= 0 && turns.slice(0, end).every((turn) => acts(turn, 'NOTIFY_SUCCESS').length === 0);
      const method = turns.slice(end).find(({ service_call }) => service_call)?.service_call.method;
      if (!isFirst || !method || /^(?:Find|Search)/.test(method)) return [];
      const texts = turns.slice(Math.max(0, end + 1 - 2 * EXCHANGES), end + 1).map(({ utterance }) => utterance);
      return { id: `${kind}-${dialogue_id}`, kind, isMet, goal: `I want to ${inWords(method)}.`, texts };
    });
    return sample(all, Math.round(count * SHARES[kind]), offset);
  });
  return decide(cases, model);
}

/** Outcomes that SGD lacks, such as a hand-over or a wrong amount. The cases are model-written and model-labelled. */
export function playOutcomes(file, model) {
  const lines = readFileSync(new URL(file, import.meta.url), 'utf8')
    .trim()
    .split('\n');
  return decide(
    lines.map((line, at) => ({ id: `outcome-${at}`, ...JSON.parse(line) })),
    model,
  );
}

async function decide(cases, model) {
  const agent = ({ context, messages }) => ({
    text: context.texts[messages.length],
    toolCalls: context.toolCalls[messages.length >> 1],
  });
  const played = await play(cases.map(toScenario), agent, { provider: 'rules', goal_check: model, stall_after: 10 });
  return cases.map((one) => {
    const result = played.find(({ scenario }) => scenario === one.id);
    return { ...result, ...one, isRight: result.verdict.passed === one.isMet };
  });
}

function toScenario({ id, goal, facts, texts, toolCalls = [] }) {
  const [opening_utterance, ...later] = texts.filter((_, index) => index % 2 === 0);
  return {
    id,
    now: NOW,
    persona: 'A customer.',
    goal,
    facts,
    hold_open: true,
    max_turns: later.length + 1,
    context: { texts, toolCalls },
    opening_utterance,
    interruptions: later.map((utterance, index) => ({ at_turn: index + 2, utterance })),
  };
}
