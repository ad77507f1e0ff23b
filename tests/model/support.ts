import { createModel } from '../../src/model/create-model.ts';
import { startServer } from '../support/stand-in.ts';

export const hello = { messages: [{ role: 'user', content: 'hello' }] };
export const tools = [
  { name: 'find', description: 'Finds', parameters: { type: 'object', properties: { to: { type: 'string' } } } },
];
export const completion = (message, finish_reason = 'stop') => ({ choices: [{ index: 0, message, finish_reason }] });
export const fine = completion({ content: 'hi' });

/** A model on a server that gives these answers in turn, and then the last for ever: a body, or [status, body, headers]. */
export async function modelAnswering(answers, config = {}) {
  const warnings = [];
  const { origin, requests } = await startServer((_, response) => {
    const answer = answers[Math.min(requests.length, answers.length) - 1];
    if (typeof answer === 'function') return answer(response);
    const [status, body, headers] = Array.isArray(answer) ? answer : [200, answer];
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  const settings = { provider: 'openai_compatible', model: 'm', base_url: `${origin}/v1`, ...config };
  const model = createModel(settings, { onWarning: (message) => warnings.push(message) });
  return { model, requests, warnings, settings, origin };
}

/** The history after a reply's first tool call has been answered. */
export function afterCall({ text, toolCalls }) {
  const result = { role: 'tool', content: '[]', callId: toolCalls[0].id, name: toolCalls[0].name };
  return { tools, messages: [...hello.messages, { role: 'assistant', content: text, toolCalls }, result] };
}
