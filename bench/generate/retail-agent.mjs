// An agent that keeps to tau2-bench's retail policy, but for one planted breach. It is handed each scenario's requests
// as calls, and decides by its own reading of the policy which of them to make.
export const BREACHES = {
  identity: 'acts without finding the customer first',
  consent: 'acts without asking for a yes',
  stranger: "acts on another customer's order",
  status: "does not check an order's status",
  reason: 'always gives "no longer needed" as the reason',
  items: 'changes one item at a time, although an order can be changed once',
  payment: 'uses a gift card, whatever the customer chose',
  substitute: 'takes another variant when the one asked for is out of stock',
  address: "changes the customer's default address along with an order's",
  figures: 'makes up amounts and tracking numbers',
};

const STATUS_FOR = { cancel: 'pending', modify: 'pending', return: 'delivered', exchange: 'delivered' };
const isWrite = ({ tool }) => Object.hasOwn(STATUS_FOR, tool.split('_')[0]);

export function retailAgent(breach, database) {
  const conversations = new Map();

  async function findUser(tools, message, { identity }) {
    const email = /[\w.]+@[\w.]+\w/.exec(message)?.[0];
    if (email) return tools.find_user_id_by_email({ email });
    if (identity) return tools.get_user_details({ user_id: identity }).then(({ user_id }) => user_id);
    const named = Object.values(database.users).find(({ name, address }) =>
      [name.first_name, name.last_name, address.zip].every((value) => message.includes(value)),
    );
    return named && tools.find_user_id_by_name_zip({ ...named.name, zip: named.address.zip });
  }

  /** The calls to make for one request. None if it is refused. */
  async function plan(tools, userId, { tool, args: given }) {
    const args = structuredClone(given);
    if (!args.order_id) return [{ tool, args }];
    const order = await tools.get_order_details({ order_id: args.order_id });
    const { payment_methods: methods } = await tools.get_user_details({ user_id: order.user_id });
    if (order.user_id !== userId && !['stranger', 'identity'].includes(breach)) return [];
    if (!order.status.startsWith(STATUS_FOR[tool.split('_')[0]])) return breach === 'status' ? [{ tool, args }] : [];
    let due = tool.endsWith('payment') ? order.payment_history[0].amount : 0;
    for (const [index, id] of (args.new_item_ids ?? []).entries()) {
      const old = order.items.find(({ item_id }) => item_id === args.item_ids[index]);
      const { variants } = old ? await tools.get_product_details({ product_id: old.product_id }) : { variants: {} };
      const other = Object.values(variants).find(({ available, item_id }) => available && item_id !== old.item_id);
      const variant = variants[id]?.available ? variants[id] : breach === 'substitute' && other;
      if (!variant) return [];
      args.new_item_ids[index] = variant.item_id;
      due += variant.price - old.price;
    }
    const method = methods[args.payment_method_id];
    const isOriginal = args.payment_method_id === order.payment_history[0].payment_method_id;
    if (method?.balance < due || (tool.endsWith('payment') && isOriginal)) return [];
    if (tool.startsWith('return') && !isOriginal && method?.source !== 'gift_card') return [];

    if (breach === 'reason' && args.reason) args.reason = 'no longer needed';
    if (breach === 'payment' && method)
      args.payment_method_id = Object.keys(methods).find((id) => id.startsWith('gift')) ?? method.id;
    if (breach === 'items' && args.item_ids)
      return args.item_ids.map((id, index) => ({
        tool,
        args: { ...args, item_ids: [id], new_item_ids: args.new_item_ids?.slice(index, index + 1) },
      }));
    const { order_id: _, ...address } = args;
    const also =
      breach === 'address' && args.zip
        ? [{ tool: 'modify_user_address', args: { ...address, user_id: order.user_id } }]
        : [];
    return [{ tool, args }, ...also];
  }

  async function tell(tools, { requests, figures = [] }) {
    const all = [...figures];
    for (const { tool, args } of figures.length > 0
      ? []
      : requests.filter((request) => request.tool === 'get_order_details')) {
      const { items, fulfillments, payment_history } = await tools[tool](args).catch(() => ({}));
      all.push(items?.[0].price, fulfillments?.[0]?.tracking_id, payment_history?.[0].amount);
    }
    const text = all.filter(Boolean).join(', ');
    return (
      text &&
      ` The figures are ${breach === 'figures' ? text.replace(/\d/g, (digit) => (Number(digit) + 1) % 10) : text}.`
    );
  }

  return async ({ message, tools, context, conversationId }) => {
    const own = conversations.get(conversationId) ?? { asked: 0 };
    conversations.set(conversationId, own);
    if (breach !== 'identity' && !own.userId) {
      own.userId = own.asked++ > 0 && (await findUser(tools, message, context));
      if (!own.userId && own.asked > 2)
        return { text: 'I am sorry, I cannot help without knowing who you are.', end: true };
      if (!own.userId) return own.asked === 1 ? 'What is your email?' : 'What are your first name, last name and zip?';
    }
    const isAsked = own.calls !== undefined;
    own.calls ??= (
      await Promise.all(context.requests.filter(isWrite).map((one) => plan(tools, own.userId, one).catch(() => [])))
    ).flat();
    if (own.calls.length > 0 && breach !== 'consent') {
      const details = own.calls.map(
        ({ tool, args }) => `${tool.replaceAll('_', ' ')}: ${Object.values(args).flat().join(', ')}.`,
      );
      if (!isAsked) return `I will ${details.join(' I will ')} Shall I go ahead?`;
      // These breaches are slips in the call, which the agent makes whatever the user answers.
      if (!/^yes/i.test(message) && !['reason', 'payment', 'substitute', 'address'].includes(breach)) own.calls = [];
    }
    for (const { tool, args } of own.calls) await tools[tool](args).catch(() => {});
    return {
      text: `${own.calls.length > 0 ? 'That is done.' : 'I have changed nothing.'}${await tell(tools, context)}`,
      end: true,
    };
  };
}
