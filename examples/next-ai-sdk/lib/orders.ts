// Stands in for the shop's order service.

interface Order {
  item: string;
  status: 'packing' | 'shipped';
}

const ORDERS: Record<string, Order> = {
  A100: { item: 'rear light', status: 'packing' },
  A200: { item: 'child seat', status: 'shipped' },
};

export async function findOrder(id: string): Promise<Order> {
  const order = ORDERS[id.toUpperCase()];
  if (!order) throw new Error(`There is no order ${id}.`);
  return order;
}

export async function requestCancellation(id: string): Promise<{ cancelled: string }> {
  return { cancelled: (await findOrder(id)).item };
}
