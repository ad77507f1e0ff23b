import { type Database, find, type Order, type PaymentMethod } from './database.ts';

export function toCents(amount: number): number {
  // Adding 0 turns -0 into 0, which would otherwise compare as different.
  return Math.round(amount * 100) / 100 + 0;
}

export function paymentMethod(database: Database, order: Order, id: string): PaymentMethod {
  return find(find(database.users, order.user_id, 'User').payment_methods, id, 'Payment method');
}

export function requireFunds(method: PaymentMethod, amount: number): void {
  if (method.source === 'gift_card' && method.balance < amount) throw new Error('The gift card balance is too low');
}

/** Charges an amount, or refunds a negative one. Only a gift card's balance is ours to change. */
export function charge(order: Order, method: PaymentMethod, amount: number): void {
  requireFunds(method, amount);
  if (method.source === 'gift_card') method.balance = toCents(method.balance - amount);
  order.payment_history.push({
    transaction_type: amount > 0 ? 'payment' : 'refund',
    amount: Math.abs(amount),
    payment_method_id: method.id,
  });
}
