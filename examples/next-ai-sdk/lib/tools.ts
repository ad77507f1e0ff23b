import { tool } from 'ai';
import { wrapTools } from 'sparring';
import { z } from 'zod';
import { findOrder, requestCancellation } from '@/lib/orders';

const inputSchema = z.object({ order: z.string().describe('The order number, such as B123') });

const shopTools = {
  find_order: tool({ description: 'Look up an order.', inputSchema, execute: ({ order }) => findOrder(order) }),
  cancel_order: tool({
    description: 'Cancel an order.',
    inputSchema,
    execute: ({ order }) => requestCancellation(order),
  }),
};

export const tools = wrapTools(shopTools, { readOnly: ['find_order'] });
