import type { Tools } from 'sparring';
import { type Database, find, type Order, orderWithStatus } from './database.ts';
import { ORDER_ID, PAYMENT_METHOD_ID, parameters, text } from './parameters.ts';
import { charge, paymentMethod } from './payments.ts';
import { planSwaps, SWAP_PARAMETERS, type SwapArguments } from './swaps.ts';

const REASONS = ['no longer needed', 'ordered by mistake'];
const REASON_ADVICE = `The reason is either "${REASONS.join('" or "')}"`;

export const pendingOrders = {
  cancel_pending_order: {
    description: 'Cancels a pending order and refunds what was paid.',
    parameters: parameters({ order_id: ORDER_ID, reason: text(`${REASON_ADVICE}.`) }),
    apply(database: Database, args: { order_id: string; reason: string }): Order {
      const order = orderWithStatus(database, args.order_id, 'pending');
      if (!REASONS.includes(args.reason)) throw new Error(REASON_ADVICE);
      // After a change of payment method, the first payment has been refunded already.
      const payment = order.payment_history.findLast((entry) => entry.transaction_type === 'payment');
      if (payment) charge(order, paymentMethod(database, order, payment.payment_method_id), -payment.amount);
      order.status = 'cancelled';
      order.cancel_reason = args.reason;
      return order;
    },
  },
  modify_pending_order_items: {
    description: 'Swaps items of a pending order for other variants and settles the difference. Works once per order.',
    parameters: SWAP_PARAMETERS,
    apply(database: Database, args: SwapArguments): Order {
      const order = orderWithStatus(database, args.order_id, 'pending');
      const { swaps, priceDifference } = planSwaps(database, order, args);
      if (swaps.some(({ item, variant }) => item.item_id === variant.item_id)) {
        throw new Error('A new item must differ from the one that it replaces');
      }
      charge(order, paymentMethod(database, order, args.payment_method_id), priceDifference);
      for (const { item, variant } of swaps) {
        Object.assign(item, { item_id: variant.item_id, price: variant.price, options: { ...variant.options } });
      }
      order.status = 'pending (item modified)';
      return order;
    },
  },
  modify_pending_order_payment: {
    description: 'Charges a pending order to another payment method and refunds the first.',
    parameters: parameters({ order_id: ORDER_ID, payment_method_id: PAYMENT_METHOD_ID }),
    apply(database: Database, args: { order_id: string; payment_method_id: string }): Order {
      const order = find(database.orders, args.order_id, 'Order');
      if (!order.status.startsWith('pending')) throw new Error(`The order is ${order.status}, not pending`);
      const [payment, ...later] = order.payment_history;
      if (!payment || later.length > 0) throw new Error('The order must have exactly one payment');
      if (payment.payment_method_id === args.payment_method_id) throw new Error('The order is paid that way already');
      charge(order, paymentMethod(database, order, args.payment_method_id), payment.amount);
      charge(order, paymentMethod(database, order, payment.payment_method_id), -payment.amount);
      return order;
    },
  },
} satisfies Tools;
