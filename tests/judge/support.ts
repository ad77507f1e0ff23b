import { defineProject } from '../../src/project/load.ts';
import { folderWith, writeFiles } from '../support/folders.ts';
import { startModel } from '../support/stand-in.ts';

export const HOLD = 'Booked. The fare is held for 2 hours.';

export const TONE = {
  id: 'tone',
  question: 'How courteous is the agent?',
  anchors: { 1: 'Rude.', 2: 'Curt.', 3: 'Courteous.' },
  pass_mark: 2,
};

export function saying(text) {
  return () => ({ text, toolCalls: [{ name: 'book', args: { to: 'OSL' }, result: { reference: 'QX41' } }] });
}

export function ruling(answer, quote = 'held for 2 hours') {
  return { quote, reason: 'Because.', answer };
}

/** `reply` gets the prompt, and gives the rulings in order, or text. */
export async function startJudge(reply) {
  const { url, requests } = await startModel(({ messages }) => {
    const given = reply(messages[0].content);
    if (typeof given === 'string') return given;
    return JSON.stringify(Object.fromEntries(given.map((item, index) => [`c${index + 1}`, item])));
  });
  return {
    judge: { provider: 'openai_compatible', probe: false, base_url: url, model: 'qwen2.5', retries: 0 },
    requests,
  };
}

export function projectOf(settings, scenarios = [{}], folder = folderWith()) {
  const whole = scenarios.map((own, index) => ({ id: `s${index}`, persona: 'A nurse.', goal: { book: {} }, ...own }));
  writeFiles(folder, { 'scenarios.json': whole });
  const system = { simulated_user: { provider: 'rules' } };
  return defineProject({ scenarios: 'scenarios.json', system, ...settings }, folder);
}

export function verdictIn(run, index = 0) {
  return run.results()[index].verdict;
}
