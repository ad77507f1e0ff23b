export interface Address {
  address1: string;
  address2: string;
  city: string;
  country: string;
  state: string;
  zip: string;
}

export interface Variant {
  item_id: string;
  options: Record<string, string>;
  available: boolean;
  price: number;
}

export interface Product {
  name: string;
  product_id: string;
  variants: Record<string, Variant>;
}

export type PaymentMethod = { id: string } & (
  | { source: 'gift_card'; balance: number }
  | { source: 'credit_card' | 'paypal' }
);

export interface User {
  user_id: string;
  name: { first_name: string; last_name: string };
  address: Address;
  email: string;
  payment_methods: Record<string, PaymentMethod>;
}

export interface OrderItem extends Omit<Variant, 'available'> {
  name: string;
  product_id: string;
}

export interface Order {
  order_id: string;
  user_id: string;
  address: Address;
  items: OrderItem[];
  status: string;
  payment_history: { transaction_type: 'payment' | 'refund'; amount: number; payment_method_id: string }[];
  cancel_reason?: string;
  exchange_items?: string[];
  exchange_new_items?: string[];
  exchange_payment_method_id?: string;
  exchange_price_difference?: number;
  return_items?: string[];
  return_payment_method_id?: string;
}

export interface Database {
  products: Record<string, Product>;
  users: Record<string, User>;
  orders: Record<string, Order>;
}

export function find<Row>(table: Record<string, Row>, id: string, kind: string): Row {
  const row = Object.hasOwn(table, id) ? table[id] : undefined;
  if (row === undefined) throw new Error(`${kind} not found`);
  return row;
}

export function orderWithStatus(database: Database, id: string, status: string): Order {
  const order = find(database.orders, id, 'Order');
  if (order.status !== status) throw new Error(`The order is ${order.status}, and this needs one that is ${status}`);
  return order;
}

/** One line of the order per id, so an id that is given twice needs two lines. */
export function orderedItems(order: Order, itemIds: string[]): OrderItem[] {
  const remaining = [...order.items];
  return itemIds.flatMap((id) => {
    const index = remaining.findIndex((item) => item.item_id === id);
    if (index < 0) throw new Error(`Item ${id} is not in the order, or not that many times`);
    return remaining.splice(index, 1);
  });
}
