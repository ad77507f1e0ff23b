import { runInNewContext } from 'node:vm';
import type { Tools } from 'sparring';
import { parameters, text } from './parameters.ts';
import { toCents } from './payments.ts';

export const general = {
  calculate: {
    description: 'Works out a sum, to two decimal places.',
    parameters: parameters({ expression: text('Numbers, + - * / and brackets, as in (12.5 + 3) * 2.') }),
    readOnly: true,
    apply(_database: unknown, { expression }: { expression: string }): number {
      // With no letter or quote allowed, the expression can name nothing.
      if (!/^[\d+\-*/(). ]+$/.test(expression)) throw new Error('Only numbers, + - * / and brackets are allowed');
      const value: unknown = runInNewContext(expression);
      if (typeof value !== 'number' || !Number.isFinite(value)) throw new Error('The expression has no value');
      return toCents(value);
    },
  },
  transfer_to_human_agents: {
    description: 'Hands the customer to a person, for a request that the other tools cannot serve.',
    parameters: parameters({ summary: text('What the customer needs.') }),
    apply: (): string => 'Transfer successful',
  },
} satisfies Tools;
