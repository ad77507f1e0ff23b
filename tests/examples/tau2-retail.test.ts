import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { retailTools } from '../../examples/tau2-retail/tools/retail.ts';
import { sparring } from '../support/cli.ts';
import { folderWith } from '../support/folders.ts';
import { startModel } from '../support/stand-in.ts';
import { replay, retailProject } from './tau2-support.ts';

const ADDRESS = { address1: '1 Mill Lane', address2: '', city: 'Leeds', country: 'USA', state: 'AL', zip: '01234' };

function tinyDatabase() {
  const variant = (item_id, price, available = true) => ({ item_id, price, available, options: { size: item_id } });
  const mug = { name: 'Mug', product_id: 'mug', item_id: 'small', price: 10.1, options: { size: 'small' } };
  const order = (order_id, status) => ({
    order_id,
    status,
    user_id: 'ada',
    address: ADDRESS,
    items: [{ ...mug }, { ...mug }],
    payment_history: [{ transaction_type: 'payment', amount: 20.2, payment_method_id: 'card' }],
  });
  const variants = [variant('small', 10.1), variant('large', 12.3), variant('huge', 90), variant('gold', 11, false)];
  return {
    products: {
      mug: { name: 'Mug', product_id: 'mug', variants: Object.fromEntries(variants.map((v) => [v.item_id, v])) },
    },
    users: {
      ada: {
        user_id: 'ada',
        name: { first_name: 'Ada', last_name: 'Quill' },
        email: 'ada@example.com',
        address: ADDRESS,
        payment_methods: {
          card: { id: 'card', source: 'credit_card' },
          pal: { id: 'pal', source: 'paypal' },
          gift: { id: 'gift', source: 'gift_card', balance: 30 },
        },
      },
    },
    orders: { '#P': order('#P', 'pending'), '#D': order('#D', 'delivered') },
  };
}

const swap = (order_id, item_ids, new_item_ids) => ({ order_id, item_ids, new_item_ids, payment_method_id: 'gift' });
const giveBack = (item_ids, payment_method_id) => ({ order_id: '#D', item_ids, payment_method_id });

describe('the tools, on a database of our own', () => {
  const balance = (database) => database.users.ada.payment_methods.gift.balance;

  test.each([
    ['find_user_id_by_email', { email: 'ADA@example.com' }, 'ada'],
    ['find_user_id_by_name_zip', { first_name: 'ada', last_name: 'Quill', zip: '01234' }, 'ada'],
    ['get_user_details', { user_id: 'ada' }, tinyDatabase().users.ada],
    ['get_order_details', { order_id: '#D' }, tinyDatabase().orders['#D']],
    ['get_product_details', { product_id: 'mug' }, tinyDatabase().products.mug],
    ['get_item_details', { item_id: 'large' }, tinyDatabase().products.mug.variants.large],
    ['list_all_product_types', {}, { Mug: 'mug' }],
    ['calculate', { expression: '(0.1 + 0.2) * 10 / 9' }, 0.33],
    ['transfer_to_human_agents', { summary: 'Upset.' }, 'Transfer successful'],
  ])('%s answers and changes nothing', (name, args, result) => {
    const database = tinyDatabase();
    expect(retailTools[name].apply(database, args)).toEqual(result);
    expect(database).toEqual(tinyDatabase());
  });

  test.each([
    ['find_user_id_by_name_zip', { first_name: 'Ada', last_name: 'Quill', zip: '1234' }, 'User not found'],
    ['get_order_details', { order_id: 'constructor' }, 'Order not found'],
    ['calculate', { expression: 'process.pid' }, 'Only numbers'],
    ['cancel_pending_order', { order_id: '#D', reason: 'no longer needed' }, 'is delivered'],
    ['cancel_pending_order', { order_id: '#P', reason: 'too dear' }, 'The reason is either'],
    ['modify_pending_order_address', { order_id: '#D', ...ADDRESS }, 'not pending'],
    ['modify_pending_order_payment', { order_id: '#P', payment_method_id: 'card' }, 'already'],
    ['modify_pending_order_items', swap('#P', ['small'], []), 'exactly one new item'],
    ['modify_pending_order_items', swap('#P', ['small'], ['small']), 'must differ'],
    ['modify_pending_order_items', swap('#P', ['small'], ['gold']), 'not available'],
    ['modify_pending_order_items', swap('#P', ['small'], ['huge']), 'balance is too low'],
    ['exchange_delivered_order_items', swap('#D', ['small'], ['huge']), 'balance is too low'],
    ['return_delivered_order_items', giveBack(['small'], 'pal'), 'original payment method'],
    ['return_delivered_order_items', giveBack(['small', 'small', 'small'], 'card'), 'not that many times'],
  ])('%s refuses %j and changes nothing', (name, args, message) => {
    const database = tinyDatabase();
    expect(() => retailTools[name].apply(database, args)).toThrow(message);
    expect(database).toEqual(tinyDatabase());
  });

  test('a gift card is charged at once, and refunded at once on cancelling', () => {
    const database = tinyDatabase();
    retailTools.modify_pending_order_payment.apply(database, { order_id: '#P', payment_method_id: 'gift' });
    expect(balance(database)).toBe(9.8);
    const order = retailTools.cancel_pending_order.apply(database, { order_id: '#P', reason: 'ordered by mistake' });
    expect(order).toMatchObject({ status: 'cancelled', cancel_reason: 'ordered by mistake' });
    expect(balance(database)).toBe(30);
  });

  test('items of a pending order can be changed once', () => {
    const database = tinyDatabase();
    const change = () => retailTools.modify_pending_order_items.apply(database, swap('#P', ['small'], ['large']));
    expect(change().items).toMatchObject([{ item_id: 'large', price: 12.3 }, { item_id: 'small' }]);
    expect(balance(database)).toBe(27.8);
    expect(change).toThrow('pending (item modified)');
  });

  test('an exchange records the difference and charges nothing yet', () => {
    const database = tinyDatabase();
    const order = retailTools.exchange_delivered_order_items.apply(database, swap('#D', ['small'], ['large']));
    expect(order).toMatchObject({ status: 'exchange requested', exchange_price_difference: 2.2 });
    expect(balance(database)).toBe(30);
  });
});

test('the goal is the final state: another path passes, and a wrong, missing or extra write fails', async () => {
  const call = (name, args) => ({ name, arguments: args });
  const wanted = call('return_delivered_order_items', giveBack(['small'], 'card'));
  const move = (city) => call('modify_user_address', { user_id: 'ada', ...ADDRESS, city });
  const trials = [
    [call('get_order_details', { order_id: '#X' }), move('York'), wanted, move('Leeds')],
    [call('return_delivered_order_items', giveBack(['small'], 'gift'))],
    [],
    [wanted, move('York')],
  ];
  const task = {
    id: '1',
    user_scenario: { instructions: { reason_for_call: 'You want to return a mug.' } },
    evaluation_criteria: { actions: [wanted] },
  };
  const simulations = trials.map((tool_calls, trial) => ({
    task_id: '1',
    trial,
    messages: [
      { role: 'user', content: 'One mug goes back.' },
      { role: 'assistant', content: 'Done.', tool_calls },
    ],
  }));
  const data = folderWith({ 'retail/db.json': tinyDatabase(), 'results.json': { tasks: [task], simulations } });
  const run = await replay(data, join(data, 'results.json'));
  expect(run.results().map(({ verdict }) => verdict.goal.missing?.[0].reason ?? verdict.passed)).toEqual([
    true,
    '#D differs in return_payment_method_id',
    '#D differs in status, return_items, return_payment_method_id',
    'ada differs in address',
  ]);
});

function tinyDomain() {
  const task = (id, actions) => ({
    id,
    user_scenario: { instructions: { reason_for_call: 'You want to return a mug.' } },
    evaluation_criteria: { actions },
  });
  const wanted = { name: 'return_delivered_order_items', arguments: giveBack(['small'], 'card') };
  return folderWith({
    'retail/db.json': tinyDatabase(),
    'retail/policy.md': 'Take mugs back.',
    'retail/tasks.json': [task('1', [wanted]), task('2', null)],
  });
}

test("the reference agent passes each task with the task's own actions", async () => {
  const env = { TAU2_DATA: tinyDomain() };
  const { json } = await sparring(retailProject(), 'run', '--system', 'reference', '--user', 'offline', '--json', env);
  expect(json.completion).toMatchObject({ passed: 2, of: 2 });
});

test('the model agent is given the policy and every tool', async () => {
  const model = await startModel(() => 'Hello.');
  const env = { TAU2_DATA: tinyDomain(), MODEL_URL: model.url };
  await sparring(retailProject(), 'run', '--scenario', 'retail-1', env);
  const { messages, tools } = model.requests.find(({ body }) => body.tools).body;
  expect(messages[0].content).toBe('Take mugs back.');
  expect(tools.map((tool) => tool.function.name)).toEqual(Object.keys(retailTools));
});
