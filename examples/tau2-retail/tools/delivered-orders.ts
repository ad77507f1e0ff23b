import type { Tools } from 'sparring';
import { type Database, type Order, orderedItems, orderWithStatus } from './database.ts';
import { list, ORDER_ID, PAYMENT_METHOD_ID, parameters } from './parameters.ts';
import { paymentMethod, requireFunds } from './payments.ts';
import { planSwaps, SWAP_PARAMETERS, type SwapArguments } from './swaps.ts';

// Item ids are stored sorted, so that the order in which the agent lists them does not decide a verdict.
export const deliveredOrders = {
  return_delivered_order_items: {
    description: 'Requests a return. The refund goes to the original payment method or a gift card.',
    parameters: parameters({
      order_id: ORDER_ID,
      item_ids: list('The items to return. Repeat an id to return two of it.'),
      payment_method_id: PAYMENT_METHOD_ID,
    }),
    apply(database: Database, args: { order_id: string; item_ids: string[]; payment_method_id: string }): Order {
      const order = orderWithStatus(database, args.order_id, 'delivered');
      const method = paymentMethod(database, order, args.payment_method_id);
      if (method.source !== 'gift_card' && method.id !== order.payment_history[0]?.payment_method_id) {
        throw new Error('A refund goes to the original payment method or a gift card');
      }
      const items = orderedItems(order, args.item_ids);
      order.status = 'return requested';
      order.return_items = items.map((item) => item.item_id).sort();
      order.return_payment_method_id = method.id;
      return order;
    },
  },
  exchange_delivered_order_items: {
    description: 'Requests an exchange of delivered items for other variants. Works once per order.',
    parameters: SWAP_PARAMETERS,
    apply(database: Database, args: SwapArguments): Order {
      const order = orderWithStatus(database, args.order_id, 'delivered');
      const { priceDifference } = planSwaps(database, order, args);
      requireFunds(paymentMethod(database, order, args.payment_method_id), priceDifference);
      order.status = 'exchange requested';
      order.exchange_items = args.item_ids.toSorted();
      order.exchange_new_items = args.new_item_ids.toSorted();
      order.exchange_payment_method_id = args.payment_method_id;
      order.exchange_price_difference = priceDifference;
      return order;
    },
  },
} satisfies Tools;
