import { type Database, find, type Order, type OrderItem, orderedItems, type Variant } from './database.ts';
import { list, ORDER_ID, PAYMENT_METHOD_ID, parameters } from './parameters.ts';
import { toCents } from './payments.ts';

export interface SwapArguments {
  order_id: string;
  item_ids: string[];
  new_item_ids: string[];
  payment_method_id: string;
}

export const SWAP_PARAMETERS = parameters({
  order_id: ORDER_ID,
  item_ids: list('The items to give up. Repeat an id to give up two of it.'),
  new_item_ids: list('For each of them, in the same order, another variant of the same product.'),
  payment_method_id: PAYMENT_METHOD_ID,
});

interface SwapPlan {
  swaps: { item: OrderItem; variant: Variant }[];
  priceDifference: number;
}

/** Pairs ordered items with their replacements, and changes nothing. */
export function planSwaps(database: Database, order: Order, args: SwapArguments): SwapPlan {
  if (args.item_ids.length !== args.new_item_ids.length) throw new Error('Each item needs exactly one new item');
  const swaps = orderedItems(order, args.item_ids).map((item, index) => {
    const { variants } = find(database.products, item.product_id, 'Product');
    const variant = find(variants, args.new_item_ids[index] ?? '', 'Variant');
    if (!variant.available) throw new Error(`Item ${variant.item_id} is not available`);
    return { item, variant };
  });
  const difference = swaps.reduce((sum, { item, variant }) => sum + variant.price - item.price, 0);
  return { swaps, priceDifference: toCents(difference) };
}
