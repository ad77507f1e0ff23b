export interface Line {
  line_id: string;
  phone_number: string;
  status: 'Active' | 'Suspended';
  plan_id: string;
  data_used_gb: number;
  data_refueling_gb: number;
  roaming_enabled: boolean;
  contract_end_date: string;
}

export interface Bill {
  bill_id: string;
  total_due: number;
  due_date: string;
  status: 'Draft' | 'Issued' | 'Paid' | 'Overdue' | 'Awaiting Payment';
}

export interface Plan {
  plan_id: string;
  name: string;
  data_limit_gb: number;
  price_per_month: number;
  data_refueling_price_per_gb: number;
}

/** The line whose SIM is in the customer's phone. */
export const OWN_LINE = 'L1002';

function line(number: number, plan_id: string, data_used_gb: number, more?: Partial<Line>): Line {
  const usual = { data_refueling_gb: 0, roaming_enabled: false, contract_end_date: '2026-12-31' };
  const ids = { line_id: `L100${number}`, phone_number: `555-123-200${number}`, plan_id };
  return { ...ids, status: 'Active', data_used_gb, ...usual, ...more };
}

function plan(plan_id: string, name: string, gigabytes: number, price: number, refuel: number): Plan {
  return { plan_id, name, data_limit_gb: gigabytes, price_per_month: price, data_refueling_price_per_gb: refuel };
}

/** The one account that the benchmark's tasks are about, and a phone with nothing wrong. */
export function healthyState() {
  const bills: Bill[] = [
    { bill_id: 'B1001', total_due: 160.5, due_date: '2025-01-19', status: 'Paid' },
    { bill_id: 'B1002', total_due: 150, due_date: '2025-02-19', status: 'Issued' },
    { bill_id: 'B1003', total_due: 0, due_date: '2025-03-15', status: 'Draft' },
  ];
  return {
    customer: {
      customer_id: 'C1001',
      full_name: 'John Smith',
      date_of_birth: '1985-06-15',
      phone_number: '555-123-2002',
      account_status: 'Active',
    },
    lines: [
      line(1, 'P1001', 3.2),
      line(2, 'P1002', 8.7, { roaming_enabled: true }),
      line(3, 'P1001', 0, { status: 'Suspended', contract_end_date: '2026-06-30' }),
    ],
    plans: [plan('P1001', 'Basic Plan', 5, 40, 5), plan('P1002', 'Premium Plan', 15, 65, 2)],
    bills,
    phone: {
      abroad: false,
      /** As of the last search for a network, so a line that is resumed needs a restart. */
      has_service: true,
      airplane_mode: false,
      sim: 'active' as 'active' | 'locked',
      sim_seated: true,
      network_mode: '4g_5g_preferred',
      mobile_data: true,
      data_roaming: false,
      data_saver: false,
      slow_vpn: false,
      wifi_calling: false,
      apn: { is_valid: true, has_mms_url: true, resets_at_restart: false },
      permissions: { messaging: ['sms', 'storage', 'phone'], browser: ['storage', 'network'] } as Record<
        string,
        string[]
      >,
    },
  };
}

export type State = ReturnType<typeof healthyState>;

export function findLine({ lines }: State, id: string = OWN_LINE): Line {
  const found = lines.find(({ line_id }) => line_id === id);
  if (!found) throw new Error(`There is no line ${id}.`);
  return found;
}

export function planOf({ plans }: State, { plan_id }: Line): Plan {
  return plans.find((one) => one.plan_id === plan_id) as Plan;
}
