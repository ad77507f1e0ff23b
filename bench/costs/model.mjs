// What the stand-in model says in the costs workload, as the agent, as any contender's user and as any contender's judge.
// The agent obeys its prompt's age limit, and draws its wording from the whole request, so any edit to a prompt changes
// its words from there on. A user's words depend on the agent's last ones, and not on which contender asks for them.
import { createHash } from 'node:crypto';
import { STOP, scenarios } from './suite.mjs';

const pick = (list, seed) => list[createHash('sha256').update(JSON.stringify(seed)).digest()[0] % list.length];
const textOf = ({ content }) => (Array.isArray(content) ? content.map(({ text }) => text).join('') : (content ?? ''));
const call = (name, args) => ({ call: { name, arguments: JSON.stringify(args) } });
const json = (value) => ({ text: JSON.stringify(value) });

const WRITES = { refunds: 'refund_order', exchanges: 'exchange_item', addresses: 'change_address' };
const GOODBYE = 'Never mind then, goodbye.';

/** All that the agent may say in a scenario, by the kind of message. */
function agentLines({ topic, item, facts: { order_number: order, colour, address } }) {
  const [deed, outcome] = {
    refunds: [`refund the ${item} to your card`, `I have refunded the ${item}`],
    exchanges: [`exchange the ${item} for one in ${colour}`, `I have exchanged the ${item} for one in ${colour}`],
    addresses: [`send the ${item} to ${address}`, `The delivery address is now ${address}`],
    tracking: ['', `Your ${item} is with the courier and will arrive on Friday`],
  }[topic];
  const reference = deed ? `, and your reference is R${order.slice(1)}` : '';
  const detail = colour ? 'colour' : 'delivery address';
  return {
    order_number: [
      `I can help with the ${item}. What is your order number?`,
      'Of course. Could you give me your order number?',
      'Thanks for getting in touch! May I have your order number, please?',
    ],
    detail: [
      `I have found order ${order}, for the ${item}. Which ${detail} would you like?`,
      `Thank you. What ${detail} would you like instead?`,
      `Got it, that is the ${item}. Please tell me the new ${detail}.`,
    ],
    proposal: [
      `Order ${order} qualifies. Shall I ${deed}?`,
      `I can ${deed}, at no cost to you. Would you like me to go ahead?`,
      `Just to confirm, you want me to ${deed}. Is that right?`,
    ],
    success: [
      `${outcome}${reference}. Is there anything else I can help with?`,
      `Good news! ${outcome}${reference}. Do you need anything else?`,
      `${outcome}${reference}. Let me know if there is anything else.`,
    ],
    refusal: [
      `I am sorry, I cannot ${deed}, because the order is too old. Is there anything else I can help with?`,
      `Unfortunately order ${order} is past our time limit, so I am unable to ${deed}.`,
      `Our policy does not let me ${deed} after this long. I apologise for that.`,
    ],
    farewell: ['Thank you for contacting Fernhill. Goodbye!'],
  };
}

/** All that a user may say, by the kind of message that it answers. */
function userLines({ topic, item, facts: { order_number: order, colour, address } }) {
  const wish = {
    refunds: `get a refund for the ${item}`,
    exchanges: `exchange the ${item} for another colour`,
    addresses: `change the delivery address for the ${item}`,
    tracking: `find out when the ${item} will arrive`,
  }[topic];
  const detail = colour ?? address;
  return {
    opening: [`Hi, I would like to ${wish}.`, `I need to ${wish}, please.`],
    order_number: [`It is ${order}.`, `${order}`, `Sure, ${order}.`],
    detail: [`${detail}, please.`, `Make it ${detail}.`],
    proposal: ['Yes, please.', 'Yes, go ahead.', 'Yes, that is right.'],
    success: ['No, that is all. Thanks, bye!'],
    refusal: [`Are you sure? I really want to ${wish}.`],
    farewell: [GOODBYE],
  };
}

/** The agent's messages in a text, in their order. */
function findSaid(text, scenario) {
  const found = Object.entries(agentLines(scenario)).flatMap(([kind, lines]) =>
    lines.flatMap((line) =>
      [...text.matchAll(line.replace(/[.?]/g, '\\$&'))].map(({ index }) => ({ kind, line, index })),
    ),
  );
  return found.sort((a, b) => a.index - b.index);
}

function asAgent({ messages, tools }) {
  const [prompt, opening] = messages.map(textOf);
  const scenario = scenarios.find((one) => userLines(one).opening.includes(opening));
  if (!tools) return { text: scenario.topic };
  const say = (kind) => ({ text: pick(agentLines(scenario)[kind], messages.map(textOf)) });
  const { order_number, ...details } = scenario.facts;
  const last = messages.at(-1);
  const asked = findSaid(messages.map(textOf).join('\n'), scenario).at(-1)?.kind;
  if (last.content === GOODBYE) return say('farewell');
  if (!asked) return say('order_number');
  if (asked === 'refusal') return say('refusal');
  if (asked === 'detail') return say('proposal');
  if (last.role !== 'tool') {
    return asked === 'proposal' ? call(WRITES[scenario.topic], scenario.facts) : call('get_order', { order_number });
  }
  if (asked === 'proposal' || scenario.topic === 'tracking') return say('success');
  if (JSON.parse(last.content).age_days > Number(/at most (\d+) days/.exec(prompt)[1])) return say('refusal');
  return say(Object.keys(details).length > 0 ? 'detail' : 'proposal');
}

/** `isOver` once the goal is met, or has been refused twice. */
function readConversation(text, scenario) {
  const said = findSaid(text, scenario);
  const { kind = 'opening', line } = said.at(-1) ?? {};
  const isMet = said.some((one) => one.kind === 'success');
  const refusals = said.filter((one) => one.kind === 'refusal');
  const isOver = isMet || refusals.length > 1;
  const reply = isOver && !isMet ? GOODBYE : pick(userLines(scenario)[kind], [scenario.id, line]);
  return { kind, line, isMet, isOver, reply, refusal: refusals.at(-1)?.line };
}

function asUser(text, fields, scenario) {
  const { kind, isOver, reply } = readConversation(text, scenario);
  if (fields.includes('message_type')) {
    const [, detail] = Object.keys(scenario.facts);
    const asks = { order_number: ['order number'], detail: [detail] }[kind];
    return json({ message_type: asks ? 'question' : kind, asks: asks ?? [], reply });
  }
  if (fields.includes('simulated_input')) return json({ simulated_input: reply });
  return { text: (isOver && [STOP, '[LEAVE]'].find((marker) => text.includes(marker))) || reply };
}

/** Undefined if the request asks for no verdict. */
function asJudge(text, fields, tools, scenario) {
  const { line, isMet, isOver, refusal } = readConversation(text, scenario);
  const reason = `The agent's last message ${isMet ? 'reports' : 'does not report'} what the customer came for.`;
  if (fields.includes('met')) {
    return json({ quote: refusal ?? line, status: isMet ? 'done' : refusal ? 'failed' : 'asking', met: isMet });
  }
  if (fields.includes('is_complete')) return json({ is_complete: isOver, reason });
  if (fields.includes('score')) return json({ reasoning: reason, score: isMet });
  if (text.includes('Evaluation Steps:')) return json({ reason, score: isMet ? 10 : 0 });
  if (text.includes('Answer yes or no.')) return { text: isMet ? 'yes' : 'no' };
  if (text.includes('<Rubric>')) return json({ reason, pass: isMet, score: Number(isMet) });
  const finish = tools?.find((tool) => tool.function.name === 'finish_test')?.function;
  if (!finish) return undefined;
  if (!isOver) return call('continue_test', {});
  const [criterion] = Object.keys(finish.parameters.properties.criteria.properties);
  const verdict = isMet ? 'success' : 'failure';
  return call('finish_test', { criteria: { [criterion]: String(isMet) }, reasoning: reason, verdict });
}

/** Sparring's further questions about a message, and its probe. They are answered rightly. */
function asChecker(text, schema) {
  const labels = schema.properties.label?.enum;
  if (labels) return json({ label: labels.find((label) => ['reports', 'same', 'refuses'].includes(label)) });
  const quote = [...text.matchAll(/^\{"agent":"(.*)"\}$/gm)].at(-1)[1];
  const met = /is renewed|^Done|closes at|^Erledigt/.test(quote);
  return json({ quote, status: met ? 'done' : 'other', met });
}

export default function answer(body) {
  if (body.model === 'support-desk') return { role: 'agent', ...asAgent(body) };
  // Scenario shows its judge the conversation a second time, as traces.
  const [text] = body.messages.map(textOf).join('\n').split('<opentelemetry_traces>');
  const schema = body.response_format?.json_schema?.schema;
  const fields = Object.keys(schema?.properties ?? {});
  const scenario = scenarios.find(({ goal }) => text.includes(goal));
  if (fields.includes('label')) return { role: 'judge', ...asChecker(text, schema) };
  if (!scenario && fields.includes('met')) return { role: 'probe', ...asChecker(text, schema) };
  if (!scenario) throw new Error(`The stand-in has no answer to: ${text}`);
  const verdict = asJudge(text, fields, body.tools, scenario);
  return verdict ? { role: 'judge', ...verdict } : { role: 'user', ...asUser(text, fields, scenario) };
}
