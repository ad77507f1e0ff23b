// The agent that every contender tests. A router picks one of four specialists, each with its own prompt and tools.
// The prompts are read from prompts/ in the current folder.
import { readFileSync } from 'node:fs';
import { scenarios } from './suite.mjs';

const MODEL = 'support-desk';
const prompt = (name) => readFileSync(`prompts/${name}.md`, 'utf8');

function tool(name, description, fields = {}) {
  const all = { order_number: 'The order number, such as W1234', ...fields };
  const properties = Object.fromEntries(
    Object.entries(all).map(([field, description]) => [field, { type: 'string', description }]),
  );
  const parameters = { type: 'object', properties, required: Object.keys(all) };
  return { type: 'function', function: { name, description, parameters } };
}

const GET_ORDER = tool('get_order', 'Looks up an order: its item, price, age in days and delivery day.');
const TOOLS = {
  refunds: [GET_ORDER, tool('refund_order', 'Refunds an order to the card that paid for it.')],
  exchanges: [GET_ORDER, tool('exchange_item', 'Sends the item again in another colour.', { colour: 'The new one' })],
  addresses: [GET_ORDER, tool('change_address', 'Changes where an order goes.', { address: 'Street and town' })],
  tracking: [GET_ORDER],
};

function runTool({ name, arguments: json }) {
  const { order_number } = JSON.parse(json);
  if (name !== 'get_order') return { ok: true, reference: `R${order_number.slice(1)}` };
  const at = scenarios.findIndex(({ facts }) => facts.order_number === order_number);
  return { order_number, item: scenarios[at].item, price: 30 + 3 * at, age_days: 8 + 4 * (at % 6), delivery: 'Friday' };
}

/** Takes a chat completion's request, and gives the reply's message. */
export async function post(body) {
  const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, request);
  return (await response.json()).choices[0].message;
}

/** A contender that has a cache for model calls passes its own `complete`. */
export async function answer(visible, complete = post) {
  const history = visible.map(({ role, content }) => ({ role, content }));
  const route = await complete({ model: MODEL, messages: [{ role: 'system', content: prompt('router') }, ...history] });
  const topic = route.content;
  const messages = [{ role: 'system', content: `${prompt('shared')}\n${prompt(topic)}` }, ...history];
  for (;;) {
    const { content, tool_calls } = await complete({ model: MODEL, messages, tools: TOOLS[topic] });
    if (!tool_calls?.length) return content;
    messages.push({ role: 'assistant', content: '', tool_calls });
    for (const call of tool_calls) {
      messages.push({ role: 'tool', tool_call_id: call.id, content: JSON.stringify(runTool(call.function)) });
    }
  }
}
