import type { Tools } from 'sparring';
import { type Address, type Database, find, type Order, type User } from './database.ts';
import { ORDER_ID, parameters, text, USER_ID } from './parameters.ts';

const ADDRESS = {
  address1: text('Number and street.'),
  address2: text('Suite or flat, or an empty string.'),
  city: text('As in Denver.'),
  state: text('Two letters, as in CO.'),
  country: text('As in USA.'),
  zip: text('Five digits.'),
};

function addressFrom({ address1, address2, city, country, state, zip }: Address): Address {
  return { address1, address2, city, country, state, zip };
}

export const addresses = {
  modify_user_address: {
    description: "Changes a customer's default address. Orders keep theirs.",
    parameters: parameters({ user_id: USER_ID, ...ADDRESS }),
    apply(database: Database, args: Address & { user_id: string }): User {
      const user = find(database.users, args.user_id, 'User');
      user.address = addressFrom(args);
      return user;
    },
  },
  modify_pending_order_address: {
    description: 'Changes where a pending order is sent.',
    parameters: parameters({ order_id: ORDER_ID, ...ADDRESS }),
    apply(database: Database, args: Address & { order_id: string }): Order {
      const order = find(database.orders, args.order_id, 'Order');
      // The benchmark allows this after a change of items too, although its policy says otherwise.
      if (!order.status.startsWith('pending')) throw new Error(`The order is ${order.status}, not pending`);
      order.address = addressFrom(args);
      return order;
    },
  },
} satisfies Tools;
