import type { Tools } from 'sparring';
import { type Database, find, type Order, type Product, type User, type Variant } from './database.ts';
import { ORDER_ID, parameters, text, USER_ID } from './parameters.ts';

function same(left: string, right: string): boolean {
  return left.toLowerCase() === right.toLowerCase();
}

function findUserId(database: Database, matches: (user: User) => boolean): string {
  const user = Object.values(database.users).find(matches);
  if (!user) throw new Error('User not found');
  return user.user_id;
}

export const lookups = {
  find_user_id_by_email: {
    description: 'Identifies a customer by e-mail address. Returns the user id.',
    parameters: parameters({ email: text('The address on the account.') }),
    readOnly: true,
    apply: (database: Database, args: { email: string }): string =>
      findUserId(database, (user) => same(user.email, args.email)),
  },
  find_user_id_by_name_zip: {
    description: 'Identifies a customer by name and zip code. Returns the user id.',
    parameters: parameters({ first_name: text('Given name.'), last_name: text('Surname.'), zip: text('Five digits.') }),
    readOnly: true,
    apply: (database: Database, args: { first_name: string; last_name: string; zip: string }): string =>
      findUserId(
        database,
        ({ name, address }) =>
          same(name.first_name, args.first_name) && same(name.last_name, args.last_name) && address.zip === args.zip,
      ),
  },
  get_user_details: {
    description: "A customer's address, payment methods and order ids.",
    parameters: parameters({ user_id: USER_ID }),
    readOnly: true,
    apply: (database: Database, args: { user_id: string }): User => find(database.users, args.user_id, 'User'),
  },
  get_order_details: {
    description: "An order's status, items, address and payments.",
    parameters: parameters({ order_id: ORDER_ID }),
    readOnly: true,
    apply: (database: Database, args: { order_id: string }): Order => find(database.orders, args.order_id, 'Order'),
  },
  get_product_details: {
    description: 'Every variant of a product, with its options, price and availability.',
    parameters: parameters({ product_id: text('A product id, which is not an item id.') }),
    readOnly: true,
    apply: (database: Database, args: { product_id: string }): Product =>
      find(database.products, args.product_id, 'Product'),
  },
  get_item_details: {
    description: "One variant's options, price and availability.",
    parameters: parameters({ item_id: text('An item id, which is not a product id.') }),
    readOnly: true,
    apply(database: Database, args: { item_id: string }): Variant {
      const product = Object.values(database.products).find(({ variants }) => Object.hasOwn(variants, args.item_id));
      return find(product?.variants ?? {}, args.item_id, 'Item');
    },
  },
  list_all_product_types: {
    description: 'The name and id of every product in the shop.',
    parameters: parameters({}),
    readOnly: true,
    apply(database: Database): Record<string, string> {
      const products = Object.values(database.products).sort((left, right) => (left.name < right.name ? -1 : 1));
      return Object.fromEntries(products.map((product) => [product.name, product.product_id]));
    },
  },
} satisfies Tools;
