import type { Tools } from 'sparring';
import { takes } from './parameters.ts';
import { findLine, type Line, planOf, type State } from './state.ts';

type OnLine = { customer_id: string; line_id: string };

const ON_LINE = { customer_id: 'string', line_id: 'string' } as const;

function account(state: State, isFound: boolean): object {
  if (!isFound) throw new Error('There is no such customer.');
  const { customer, lines, bills } = state;
  return { ...customer, line_ids: lines.map(({ line_id }) => line_id), bill_ids: bills.map(({ bill_id }) => bill_id) };
}

function lineOf(state: State, { customer_id, line_id }: OnLine): Line {
  account(state, customer_id === state.customer.customer_id);
  return findLine(state, line_id ?? '');
}

function setRoaming(isEnabled: boolean): Tools[string] {
  return {
    description: `${isEnabled ? 'Allow' : 'Stop'} data abroad on a line.`,
    parameters: takes(ON_LINE),
    apply: (state: State, args: OnLine) => Object.assign(lineOf(state, args), { roaming_enabled: isEnabled }),
  };
}

/** The agent's tools. As in the benchmark, they leave the policy to the agent. */
export const carrierTools: Tools = {
  get_customer_by_phone: {
    description: 'Find a customer by the number of any of their lines.',
    parameters: takes({ phone_number: 'string' }),
    readOnly: true,
    apply: (state: State, { phone_number }) =>
      account(
        state,
        state.lines.some((line) => line.phone_number === phone_number),
      ),
  },
  get_customer_by_id: {
    description: 'Find a customer by id.',
    parameters: takes({ customer_id: 'string' }),
    readOnly: true,
    apply: (state: State, { customer_id }) => account(state, customer_id === state.customer.customer_id),
  },
  get_details_by_id: {
    description: 'Read a line, a plan or a bill.',
    parameters: takes({ id: 'string' }),
    readOnly: true,
    apply({ lines, plans, bills }: State, { id }) {
      const found = [...lines, ...plans, ...bills].find((row) => Object.values(row)[0] === id);
      if (!found) throw new Error(`Nothing has the id ${id}.`);
      return { record: found };
    },
  },
  get_bills_for_customer: {
    description: "List a customer's bills.",
    parameters: takes({ customer_id: 'string' }),
    readOnly: true,
    apply: (state: State, { customer_id }) => account(state, customer_id === state.customer.customer_id) && state.bills,
  },
  get_data_usage: {
    description: "A line's data this month: used, allowed and added.",
    parameters: takes(ON_LINE),
    readOnly: true,
    apply(state: State, args: OnLine) {
      const line = lineOf(state, args);
      const { data_used_gb, data_refueling_gb } = line;
      return { data_used_gb, data_limit_gb: planOf(state, line).data_limit_gb, data_refueling_gb };
    },
  },
  enable_roaming: setRoaming(true),
  disable_roaming: setRoaming(false),
  refuel_data: {
    description: 'Add data to a line, at the price per GB of its plan.',
    parameters: takes({ ...ON_LINE, gb_amount: 'number' }),
    apply(state: State, args: OnLine & { gb_amount: number }) {
      const line = lineOf(state, args);
      const gigabytes = Number(args.gb_amount);
      if (!(gigabytes > 0)) throw new Error('The amount must be above 0.');
      line.data_refueling_gb += gigabytes;
      const charge = gigabytes * planOf(state, line).data_refueling_price_per_gb;
      return { data_refueling_gb: line.data_refueling_gb, charge };
    },
  },
  send_payment_request: {
    description: "Send a request for a bill to the customer's phone, where they can pay it.",
    parameters: takes({ customer_id: 'string', bill_id: 'string' }),
    apply({ bills }: State, { bill_id }) {
      const bill = bills.find((one) => one.bill_id === bill_id);
      if (!bill) throw new Error(`There is no bill ${bill_id}.`);
      if (bills.some(({ status }) => status === 'Awaiting Payment')) throw new Error('A request is open already.');
      bill.status = 'Awaiting Payment';
      return 'The request was sent.';
    },
  },
  resume_line: {
    description: 'Lift the suspension of a line.',
    parameters: takes(ON_LINE),
    apply(state: State, args: OnLine) {
      const line = lineOf(state, args);
      if (line.status !== 'Suspended') throw new Error('The line is not suspended.');
      line.status = 'Active';
      return 'The line is active.';
    },
  },
  transfer_to_human_agents: {
    description: 'Hand the customer over to a person.',
    parameters: takes({ summary: 'string' }),
    apply: () => 'Transferred.',
  },
};
